package livediff

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// allocated replaces a value that the cluster chose, so that its presence is still compared.
const allocated = "(allocated)"

// bookkeeping matches helmchain's annotations, and those that Kubernetes' controllers add in their own time.
var bookkeeping = regexp.MustCompile(`^(helmchain/.*|deployment\.kubernetes\.io/revision|deprecated\.daemonset\.template\.generation|` +
	`pv\.kubernetes\.io/.*|volume(\.beta)?\.kubernetes\.io/(storage-provisioner|selected-node))$`)

var tokenVolume = regexp.MustCompile(`kube-api-access-\w{5}`)

// normalize returns a copy of an object without what differs between two correct deployments.
func normalize(original map[string]any) any {
	if original == nil {
		return nil
	}
	text := tokenVolume.ReplaceAllString(encode(original), "kube-api-access")
	// A Job's selector and a claim's volume repeat the UID.
	if uid, _ := child(original, "metadata")["uid"].(string); uid != "" {
		text = strings.ReplaceAll(text, uid, allocated)
	}
	var object map[string]any
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		panic(err) // encode wrote it
	}

	switch fmt.Sprint(object["apiVersion"], " ", object["kind"]) {
	case "v1 Service":
		maskAddresses(object)
	case "v1 Pod":
		delete(child(object, "spec"), "nodeName")
	case "v1 PersistentVolumeClaim":
		if spec := child(object, "spec"); spec["volumeName"] == "pvc-"+allocated {
			delete(spec, "volumeName")
		}
	case "v1 Secret":
		if object["type"] == "kubernetes.io/service-account-token" {
			delete(object, "data")
		}
	case "rbac.authorization.k8s.io/v1 ClusterRole":
		if object["aggregationRule"] != nil {
			delete(object, "rules")
		}
	}
	delete(object, "status")
	normalizeMetadata(child(object, "metadata"))
	return object
}

func normalizeMetadata(metadata map[string]any) {
	annotations := child(metadata, "annotations")
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return bookkeeping.MatchString(key) })
	const releaseNamespace = "meta.helm.sh/release-namespace"
	if namespace, ok := annotations[releaseNamespace]; ok && namespace == metadata["namespace"] {
		annotations[releaseNamespace] = "(its own)"
	}
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	for _, owner := range children(metadata, "ownerReferences") {
		delete(owner, "uid")
	}
	if metadata["deletionTimestamp"] != nil {
		metadata["deletionTimestamp"] = allocated
	}
	for _, key := range []string{"namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		delete(metadata, key)
	}
}

// maskAddresses hides a Service's IPs, and the node ports that nobody asked for, which are those with no manager.
func maskAddresses(service map[string]any) {
	spec := child(service, "spec")
	if ip, _ := spec["clusterIP"].(string); ip != "" && ip != "None" {
		spec["clusterIP"] = allocated
		delete(spec, "clusterIPs")
	}
	maskUnmanaged := func(fields map[string]any, key string, parents ...string) {
		manages := func(entry map[string]any) bool {
			return child(child(entry, "fieldsV1", "f:spec"), parents...)["f:"+key] != nil
		}
		if fields[key] != nil && !slices.ContainsFunc(children(child(service, "metadata"), "managedFields"), manages) {
			fields[key] = allocated
		}
	}
	maskUnmanaged(spec, "healthCheckNodePort")
	for _, port := range children(spec, "ports") {
		maskUnmanaged(port, "nodePort", "f:ports", fmt.Sprintf(`k:{"port":%v,"protocol":%q}`, port["port"], port["protocol"]))
	}
}

// child returns the map at a path, or nil.
func child(fields map[string]any, path ...string) map[string]any {
	for _, key := range path {
		fields, _ = fields[key].(map[string]any)
	}
	return fields
}

// children returns the maps in a list.
func children(fields map[string]any, key string) []map[string]any {
	list, _ := fields[key].([]any)
	var items []map[string]any
	for _, item := range list {
		if item, ok := item.(map[string]any); ok {
			items = append(items, item)
		}
	}
	return items
}
