apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/node/containerd.sock
volumePluginDir: /var/lib/kubelet/volume-plugins
# Only the node's own network reaches the kubelet.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}

featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
localStorageCapacityIsolation: false
failSwapOn: false

# A full or busy machine must not cost a test its pods or images, which can't be pulled again.
evictionHard: {memory.available: "0%"}
imageGCHighThresholdPercent: 100
registryPullQPS: 0

# Nothing answers there. Without an address, a warning about it crowds out each pod's other events.
clusterDNS: [10.244.0.1]
clusterDomain: cluster.local
resolvConf: ""
