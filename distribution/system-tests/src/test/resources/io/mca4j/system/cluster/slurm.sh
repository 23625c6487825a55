#!/bin/sh
# slurm.sh FOLDER COUNT WIDTH RSH: starts a Slurm cluster of the hosts that hosts.sh made. Its commands
# then need SLURM_CONF=FOLDER/slurm.conf. Run it on the switch, whose end also ends the daemons.
set -e
folder=$1 count=$2 width=$3 rsh=$4 host=$(hostname)
mkdir -p "$folder/state"
(umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
munged --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
  --pid-file "$folder/munge.pid" --log-file "$folder/munge.log" --seed-file "$folder/munge.seed"
cat >"$folder/slurm.conf" <<END
ClusterName=test
SlurmctldHost=$host
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd-%n.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd-%n.log
TmpFS=$folder/../local
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MpiDefault=none
TreeWidth=$width
NodeName=node[1-$count] CPUs=8
PartitionName=all Nodes=ALL Default=YES State=UP
END
printf 'CgroupPlugin=cgroup/v1\n' >"$folder/cgroup.conf"
export SLURM_CONF="$folder/slurm.conf"
slurmctld
for i in $(seq "$count"); do "$rsh" "node$i" slurmd; done
for _ in $(seq 240); do
  [ "$(sinfo --noheader --format %T 2>/dev/null)" != idle ] || exit 0
  sleep 0.25
done
tail "$folder"/*.log >&2
exit 1
