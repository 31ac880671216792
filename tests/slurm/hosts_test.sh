#!/usr/bin/env bash
# Runs two ranks on each of two hosts. They are network namespaces with a name, an address and a /dev/shm of their own.
# shellcheck source=../../scripts/checks.sh
source "$(dirname "$0")/../../scripts/checks.sh"

isolate "$@"
enter_scratch

ip link add switch type bridge || skip "this kernel has no bridges"
ip address add 10.77.0.254/24 dev switch
ip link set switch up
for number in 1 2; do
    host=host$number
    ip netns add "$host"
    ip link add "$host" type veth peer name eth0 netns "$host" || skip "this kernel has no veth"
    ip link set "$host" master switch up
    ip -n "$host" address add "10.77.0.$number/24" dev eth0
    ip -n "$host" link set eth0 up
    ip -n "$host" link set lo up
done
hostname login
printf '%s\n' "127.0.0.1 localhost" "10.77.0.1 host1" "10.77.0.2 host2" "10.77.0.254 login" >hosts
mount --bind hosts /etc/hosts

# Stands in for ssh.
cat >agent <<'EOF'
#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; mount -t tmpfs tmpfs /dev/shm; $*"
EOF
chmod +x agent

bytes_from_second_host() { ip netns exec host2 cat /sys/class/net/eth0/statistics/tx_bytes; }

"$PATHMINE" simulate sequences --n 3000 --out cohort
for command in cluster distances; do
    "$PATHMINE" "$command" cohort/sequences.csv --out "$command-expected"
    before=$(bytes_from_second_host)
    timeout --kill-after=5 120 mpirun --mca plm_rsh_agent "$PWD/agent" --mca plm_rsh_no_tree_spawn 1 --mca pml ob1 \
        --mca btl self,vader,tcp --mca mpi_yield_when_idle 1 --bind-to none --host host1:2,host2:2 -n 4 \
        "$PATHMINE" "$command" cohort/sequences.csv --out "$command"
    expect_text '"ranks": 4' "$command/run.json"
    same_results "$command-expected" "$command"
    sent=$(($(bytes_from_second_host) - before))
    echo "$command: the second host sent $sent bytes"
done
# Its half of the 4.5 million distances dwarfs what starting MPI sends.
((sent > 500000)) || fail "the distances did not cross the network"
