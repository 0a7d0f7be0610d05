# Builds a project as its owner would, with the `openstack` client. ZONE is a free DNS name.
# The client is slow to start, so it reads many commands from its input. That mode has no quoting.
# It also exits with 1 whatever happens, so the test checks that each object was imported.

openstack <<'END' || true
network create shop --description Front --mtu 1400
subnet create shop --network shop --subnet-range 10.40.0.0/24 --dns-nameserver 9.9.9.9 --allocation-pool start=10.40.0.50,end=10.40.0.200
network create 1e3 --mtu 1400
subnet create yes --network 1e3 --subnet-range 10.41.0.0/24 --gateway none
router create edge --external-gateway public
router add subnet edge shop
security group create web
security group create db
security group rule create web --protocol tcp --dst-port 80
security group rule create web --protocol tcp --dst-port 9000 --remote-group db
security group rule create db --protocol tcp --dst-port 5432 --remote-group web
security group rule create db --protocol any --remote-group db
security group rule create default --protocol icmp
port create db --network shop --fixed-ip ip-address=10.40.0.10 --security-group db
port create vlan --network 1e3
network trunk create db --parent-port db --subport port=vlan,segmentation-type=vlan,segmentation-id=7
router add route edge --route destination=192.0.2.0/24,gateway=10.40.0.10
server group create spread --policy soft-anti-affinity
server create web --image cirros --flavor m1.tiny --nic net-id=shop,v4-fixed-ip=10.40.0.60 --security-group web --server-group spread --property role=web
server create db --image cirros --boot-from-volume 1 --flavor m1.tiny --port db
volume create data --size 1 --property backup=no
loadbalancer create --name front --vip-subnet-id shop --wait
loadbalancer listener create front --name http --protocol HTTP --protocol-port 80 --wait
loadbalancer pool create --name web --listener http --protocol HTTP --lb-algorithm ROUND_ROBIN --wait
loadbalancer member create web --address 10.40.0.60 --subnet-id shop --protocol-port 80 --wait
loadbalancer healthmonitor create web --type HTTP --delay 5 --timeout 3 --max-retries 2 --wait
loadbalancer l7policy create http --name admin --action REJECT --wait
loadbalancer l7rule create admin --type PATH --compare-type STARTS_WITH --value /admin --wait
container create assets
container set assets --property team=web
END

egress=$(openstack security group rule list db --egress -f value -c ID)
address=$(openstack floating ip create public -f value -c floating_ip_address)
while openstack server list -f value -c Status | grep -q BUILD; do sleep 5; done

openstack <<END || true
server add volume db data
security group rule delete $(echo $egress)
server add floating ip web $address
zone create $ZONE --email dns@example.org
recordset create $ZONE www --type A --record $address
recordset create $ZONE shop --type CNAME --record www.$ZONE
END
