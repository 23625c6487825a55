#!/bin/sh
# hosts.sh FOLDER COUNT SESSIONS: makes hosts node1..nodeCOUNT on one switch, and keeps them until
# standard input ends. It runs as process 1 of new network, mount and process namespaces.
# Each host has its own /dev/shm, FOLDER/local and SESSIONS, and an address that all hosts share.
set -e
folder=$1 count=$2 sessions=$3
echo '127.0.0.1 localhost' >"$folder/hosts"
echo "10.77.0.254 $(hostname)" >>"$folder/hosts"
mount --bind "$folder/hosts" /etc/hosts
mkdir -p -m 700 "$folder/local" "$sessions"
ip link set lo up
# Without a MAC of its own, a bridge has its lowest port's. Unplugging that host would then cut the
# launcher off from the others too, until their ARP entries expire.
ip link add switch address 02:00:00:00:00:fe type bridge
ip address add 10.77.0.254/24 dev switch
ip link set switch up

for i in $(seq "$count"); do
  echo "10.77.0.$i node$i" >>"$folder/hosts"
  mkdir -m 700 "$folder/sessions$i"
  mkfifo "$folder/made$i"
  unshare --net --mount --uts sh -c 'echo $$ >"$0"; exec sleep infinity' "$folder/made$i" &
  read -r pid <"$folder/made$i"
  echo "$pid" >"$folder/node$i.pid"
  ip link add "port$i" type veth peer name eth0 netns "$pid"
  ip link set "port$i" master switch up
  nsenter -t "$pid" --net --mount --uts sh -ec '
    hostname "node$0"
    mount -t tmpfs shm /dev/shm
    mount -t tmpfs local "$1/local"
    mount --bind "$1/sessions$0" "$2"
    ip link set lo up
    ip address add "10.77.0.$0/24" dev eth0
    [ ! -e /proc/net/if_inet6 ] || ip address add "fd77::$0/64" dev eth0 nodad
    ip link set eth0 up
    ip link add docker0 type veth peer name guest0
    ip address add 172.17.0.1/16 dev docker0
    ip link set guest0 up
    ip link set docker0 up' "$i" "$folder" "$sessions"
done

# What rsh is to real hosts.
cat >"$folder/rsh" <<END
#!/bin/sh
host=\$1
shift
exec nsenter -t "\$(cat "$folder/\$host.pid")" --net --mount --uts --wd="\$PWD" sh -c "\$*"
END
chmod +x "$folder/rsh"
echo ready
# A shell reaps the orphans that it inherits while it waits.
cat >/dev/null
