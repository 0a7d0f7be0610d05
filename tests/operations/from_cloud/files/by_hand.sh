# Builds a project as its owner would, with the `openstack` client. ZONE is a free DNS name.
os() { openstack "$@" > /dev/null; }
value() { openstack "$@" -f value; }

os network create shop --description "Front: yes" --mtu 1400
os subnet create shop --network shop --subnet-range 10.40.0.0/24 --dns-nameserver 9.9.9.9 \
    --allocation-pool start=10.40.0.50,end=10.40.0.200
os network create "Café 1e3"
os subnet create yes --network "Café 1e3" --subnet-range 10.41.0.0/24 --gateway none
os router create edge --external-gateway public
os router add subnet edge shop

os security group create web
os security group create db
os security group rule create web --protocol tcp --dst-port 80
os security group rule create web --protocol tcp --dst-port 9000 --remote-group db
os security group rule create db --protocol tcp --dst-port 5432 --remote-group web
os security group rule create db --protocol any --remote-group db
os security group rule delete $(value security group rule list db --egress -c ID)
os security group rule create default --protocol icmp

os port create db --network shop --fixed-ip ip-address=10.40.0.10 --security-group db
os port create vlan --network "Café 1e3"
os network trunk create db --parent-port db \
    --subport port=vlan,segmentation-type=vlan,segmentation-id=7
os router add route edge --route destination=192.0.2.0/24,gateway=10.40.0.10

group=$(value server group create spread --policy soft-anti-affinity \
    --os-compute-api-version 2.64 -c id)
os server create web --image cirros --flavor m1.tiny --network shop --security-group web \
    --hint group="$group" --property role=web --user-data "$0" --wait
os server create db --image cirros --boot-from-volume 1 --flavor m1.tiny --port db --wait
os volume create data --size 1 --property backup=no
os server add volume db data
address=$(value floating ip create public -c floating_ip_address \
    --port "$(value port list --server web -c ID)")
inside=$(value floating ip show "$address" -c fixed_ip_address)

os loadbalancer create --name front --vip-subnet-id shop --wait
os loadbalancer listener create front --name http --protocol HTTP --protocol-port 80 --wait
os loadbalancer pool create --name web --listener http --protocol HTTP \
    --lb-algorithm ROUND_ROBIN --wait
os loadbalancer member create web --address "$inside" --subnet-id shop --protocol-port 80 --wait
os loadbalancer healthmonitor create web --type HTTP --delay 5 --timeout 3 --max-retries 2 --wait
os loadbalancer l7policy create http --name admin --action REJECT --wait
os loadbalancer l7rule create admin --type PATH --compare-type STARTS_WITH --value /admin --wait

os zone create "$ZONE" --email dns@example.org
os recordset create "$ZONE" www --type A --record "$address"
os recordset create "$ZONE" "$ZONE" --type TXT --record '"v=spf1 -all"'
os container create assets
os container set assets --property team=web
