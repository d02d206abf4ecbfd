package review_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// risks leaves out restarts, which come with any change to a pod.
func risks(t *testing.T, before, after string) string {
	var lines []string
	for _, risk := range upgrade(t, review.Review{}, before, after, "").Risks {
		if risk.Kind != review.Restart {
			lines = append(lines, fmt.Sprint(risk.Kind, ": ", risk.Message))
		}
	}
	return strings.Join(lines, "\n")
}

// ofKind returns the messages of one sort of risk.
func ofKind(kind review.RiskKind, risks []review.Risk) (messages []string) {
	for _, risk := range risks {
		if risk.Kind == kind {
			messages = append(messages, risk.Message)
		}
	}
	return messages
}

func TestARiskIsFoundOneWayAndNotTheOther(t *testing.T) {
	t.Parallel()
	role := func(rules string) string { return of("Role", "rules: ["+rules+"]") }
	binding := func(subjects string) string {
		return of("RoleBinding", "roleRef: {kind: ClusterRole, name: admin}, subjects: ["+subjects+"]")
	}
	service := func(fields string) string { return of("Service", "spec: {ports: [{port: 80}], "+fields+"}") }
	balancer := func(fields string) string { return service("type: LoadBalancer, " + fields) }
	level := func(name string) string {
		return of("Namespace", "metadata: {name: x, labels: {pod-security.kubernetes.io/enforce: "+name+"}}")
	}
	const getPods = `{apiGroups: [""], resources: [pods], verbs: [get]}`
	for want, c := range map[string][2]string{
		"grant: Role x gains list on pods":                {role(getPods), role(`{apiGroups: [""], resources: [pods], verbs: [list, get]}`)},
		"grant: Role x gains * on *.*":                    {role(getPods), role(`{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`)},
		"grant: Role x gains get on pods":                 {role(`{apiGroups: [""], resources: [pods], resourceNames: [a], verbs: [get]}`), role(getPods)},
		"grant: Role x allows get on pods":                {"", role(getPods)},
		"to Group system:authenticated":                   {binding("{kind: User, name: a}"), binding("{kind: User, name: a}, {kind: Group, name: 'system:authenticated'}")},
		"grant: ClusterRole x is added to the role view":  {of("ClusterRole", "rules: []"), of("ClusterRole", `metadata: {name: x, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}`)},
		"privilege: Deployment x gets hostNetwork":        {pod("", ""), pod("hostNetwork: true", "")},
		"gets hostPath /":                                 {pod("", ""), pod("volumes: [{name: v, hostPath: {path: /}}]", "")},
		"gets capability NET_RAW, SYS_ADMIN in c":         {pod("", ""), pod("", "securityContext: {capabilities: {add: [SYS_ADMIN, NET_RAW]}}")},
		"gets runAsUser=0 in c":                           {pod("securityContext: {runAsUser: 1}", ""), pod("securityContext: {runAsUser: 1}", "securityContext: {runAsUser: 0}")},
		"loses runAsNonRoot=true in c":                    {pod("securityContext: {runAsNonRoot: true}", ""), pod("", "")},
		"loses the drop of ALL in c":                      {pod("", "securityContext: {capabilities: {drop: [ALL]}}"), pod("", "securityContext: {capabilities: {drop: [NET_RAW]}}")},
		"privilege: CronJob x gets hostPID":               {"", of("CronJob", "spec: {jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}")},
		"privilege: Namespace x enforces a laxer":         {level("restricted"), level("baseline")},
		"exposure: Deployment x opens hostPort 80":        {pod("", ""), pod("", "ports: [{containerPort: 80, hostPort: 80}]")},
		"exposure: Service x opens a NodePort on port 80": {service(""), service("type: NodePort")},
		"opens the address 192.0.2.1:80":                  {service(""), service("externalIPs: [192.0.2.1]")},
		"accepts any source address":                      {balancer("loadBalancerSourceRanges: [10.0.0.0/8]"), balancer("")},
		"exposure: Ingress x opens the URL a.example/":    {"", of("Ingress", "spec: {rules: [{host: a.example, http: {paths: [{path: /}]}}]}")},
		"opens the host * through edge":                   {of("HTTPRoute", "spec: {}"), of("HTTPRoute", "spec: {parentRefs: [{name: edge}]}")},
		"exposure: NetworkPolicy x is removed":            {of("NetworkPolicy", "spec: {}"), ""},
		"image: adds db:1 in Widget x":                    {of("Widget", "spec: {a: 1}"), of("Widget", "spec: {a: 1, image: 'db:1'}")},
		"opens its pods to all":                           {of("NetworkPolicy", "spec: {ingress: [{ports: [{port: 80}]}]}"), of("NetworkPolicy", "spec: {ingress: [{}]}")},
		"data loss: PersistentVolumeClaim x":              {of("PersistentVolumeClaim", "spec: {}"), ""},
	} {
		assert.Contains(t, risks(t, c[0], c[1]), want)
		assert.Empty(t, strings.TrimPrefix(risks(t, c[1], c[0]), "exposure: NetworkPolicy x has other rules"), "the reverse of: %s", want)
		assert.Empty(t, risks(t, c[1], c[1]), "no change after: %s", want)
	}
}

func TestALargeNewRoleIsGivenByItsPowerfulRights(t *testing.T) {
	t.Parallel()
	role := of("Role", `rules: [{apiGroups: [""], verbs: [get, list], resources: [secrets, pods, services, endpoints, configmaps, events,
  namespaces, nodes, limitranges, resourcequotas, persistentvolumeclaims, serviceaccounts]}]`)
	assert.Equal(t, "grant: Role x allows get,list on secrets; 22 other rights", risks(t, "", role))
	aggregated := strings.NewReplacer("name: x", `name: x, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}`,
		"rules: [", `rules: [{apiGroups: [""], verbs: ["*"], resources: [users]}, `).Replace(role)
	assert.Equal(t, "grant: Role x allows * on users; get,list on secrets; 22 other rights, and is added to the role view", risks(t, "", aggregated))
}

func TestAnyChangeToALoadBalancersAnnotationsIsARisk(t *testing.T) {
	t.Parallel()
	for kind, want := range map[string]string{"LoadBalancer": "exposure: Service x changes the annotations of its load balancer", "ClusterIP": ""} {
		plain := of("Service", "spec: {type: "+kind+"}")
		annotated := strings.Replace(plain, "name: x", "name: x, annotations: {scheme: public}", 1)
		assert.Equal(t, []string{want, want}, []string{risks(t, plain, annotated), risks(t, annotated, plain)})
	}
}

func TestOnlyAWorkloadWhosePodsAreReplacedRestarts(t *testing.T) {
	t.Parallel()
	set := func(fields, label string) string {
		return of("StatefulSet", "spec: {template: {metadata: {labels: {a: "+label+"}}}, "+fields+"}")
	}
	for after, want := range map[string]int{
		set("", "b"): 1, set("replicas: 5", "a"): 0, set("replicas: 0", "b"): 0, set("updateStrategy: {type: OnDelete}", "b"): 0,
	} {
		assert.Len(t, ofKind(review.Restart, upgrade(t, review.Review{}, set("", "a"), after, "").Risks), want, after)
	}
}

// assertSays asserts one message that contains want, or none if want is empty.
func assertSays(t *testing.T, want string, messages []string, name string) {
	t.Helper()
	if want == "" {
		assert.Empty(t, messages, name)
	} else if assert.Len(t, messages, 1, name) {
		assert.Contains(t, messages[0], want, name)
	}
}

func describe(r review.Review, request plan.Request) *review.Release {
	request.Release = home
	r.Change = plan.Make(request)
	r.Masks.Texts = &redact.Set{}
	release := &review.Release{}
	r.Describe(release)
	return release
}

func install(t *testing.T, manifest string) *review.Release {
	return describe(review.Review{}, plan.Request{Operation: plan.Install, Target: plan.Revision{Number: 1, Objects: parse(t, manifest)}})
}

// offline describes an upgrade of whose old objects only the names and digests are known.
func offline(t *testing.T, r review.Review, before, after string) *review.Release {
	stored := plan.Revision{Number: 1, Deployed: true, NamesOnly: true}
	r.Digests = map[string]string{}
	for _, o := range parse(t, before) {
		stored.Objects = append(stored.Objects, o.Key().Stub())
		r.Digests[o.Key().ID()] = object.Digest(o.Object)
	}
	return describe(r, plan.Request{Operation: plan.Upgrade, Offline: true, InEffect: []plan.Revision{stored}, Target: plan.Revision{Number: 2, Objects: parse(t, after)}})
}
