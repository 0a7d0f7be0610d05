#!/bin/bash
# Usage: boot.sh ROOT FOLDER
# As PID 1 of new namespaces: mount FOLDER/disk over ROOT, enter it, and run the guest's init.
set -euo pipefail
root=$1 folder=$2

mkdir -p "$folder"/{work,mount}
mount -t overlay guest -o "lowerdir=$root,upperdir=$folder/disk,workdir=$folder/work" "$folder/mount"
cd "$folder/mount"
mount -t proc -o ro proc proc
mount -t sysfs -o ro sys sys
mount -t tmpfs -o mode=755 run run
mount -t tmpfs -o mode=755 dev dev
mkdir dev/shm run/lock run/host
cp -a /dev/{null,zero,random,urandom,tty} dev/
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
ln -s /proc/1/fd/1 dev/console
hostname --file "$folder/hostname"

pivot_root . run/host
umount --lazy /run/host
# The guest shares the host's kernel, so it keeps only the capabilities for files and users.
capabilities=-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+net_bind_service
exec env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 \
    setpriv --bounding-set="$capabilities" guest-init
