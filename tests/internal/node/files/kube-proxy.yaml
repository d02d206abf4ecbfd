apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: /run/node/kubeconfig}
mode: nftables
# Replies then pass through the node, whether or not the kernel filters what crosses a bridge.
nftables: {masqueradeAll: true}
# A user namespace may not change these.
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
oomScoreAdj: 0
