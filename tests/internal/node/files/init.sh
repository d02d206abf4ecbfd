# The node's first process. When it ends, the kernel ends every other, and the mounts and the network go with them.
set -eu

mount --make-rprivate /
mount -t proc proc /proc
# A failed pull then reads the same on every machine.
[ ! -e /etc/resolv.conf ] || mount --bind /dev/null /etc/resolv.conf
for folder in /run /var/lib /var/log; do
  mount -t tmpfs -o mode=755 tmpfs $folder
done
# The kubelet wants shared mounts. Having been made private, these share nothing with the machine's.
mount --make-rshared /
# The configuration names this folder by a path that is the same for every node.
ln -s "$PWD" /run/node
hostname node

# There is no default route, so nothing here can reach out.
busybox ip link set lo up
busybox ip link add cni0 type bridge
# Otherwise the bridge changes its address as pods come and go.
busybox ip link set cni0 address 02:00:00:00:00:01
busybox ip address add 10.244.0.1/16 dev cni0
busybox ip link set cni0 up
busybox ip route add 10.96.0.0/16 dev cni0

containerd --config containerd.toml --address "$PWD/containerd.sock" &
until [ -e kubeconfig ]; do sleep 0.1; done
kube-proxy --config kube-proxy.yaml &
kubelet --config kubelet.yaml --kubeconfig kubeconfig --node-ip 10.244.0.1
