#!/bin/sh
# with-slurm.sh FOLDER COMMAND...: runs a command beside a one-node Slurm, which lives on the loopback
# device of a network namespace of its own and ends with it. It takes root.
set -eu
if [ -z "${IN_NAMESPACE:-}" ]; then
  IN_NAMESPACE=1 exec unshare --net "$0" "$@"
fi
place=$1
shift
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # the daemons die without a second address
node=$(hostname -s)
mkdir -p "$place/state" "$place/spool"
export SLURM_CONF="$place/slurm.conf"
cat > "$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$place/munge.sock
StateSaveLocation=$place/state
SlurmdSpoolDir=$place/spool
SlurmctldPidFile=$place/slurmctld.pid
SlurmdPidFile=$place/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=short Nodes=ALL MaxTime=1 State=UP
END

# Tries a command for half a minute.
await() {
  for _ in $(seq 300); do
    if "$@"; then return; fi
    sleep 0.1
  done
  cat "$place"/*.out >&2
  exit 1
}
is_idle() { [ "$(sinfo -ho %t 2>/dev/null)" = idle ]; }

mungekey -c -k "$place/munge.key"
munged -F --force --socket="$place/munge.sock" --key-file="$place/munge.key" \
  --pid-file="$place/munged.pid" --seed-file="$place/munge.seed" > "$place/munged.out" 2>&1 &
daemons=$!
trap 'kill $daemons; wait' EXIT
await test -S "$place/munge.sock"
slurmctld -D -c > "$place/slurmctld.out" 2>&1 &
daemons="$daemons $!"
slurmd -D > "$place/slurmd.out" 2>&1 &
daemons="$daemons $!"
await is_idle
"$@"
