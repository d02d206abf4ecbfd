package check

import (
	"bytes"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func denying(rights ...string) func(*clustertest.Server) {
	return func(s *clustertest.Server) { s.Deny(rights...) }
}

func TestRights(t *testing.T) {
	lacking := scene{chart: list(ConfigMap("settings", "")), server: denying("create configmaps")}
	fails := list(`^error: .*ConfigMap shop/settings: these credentials cannot create resource "configmaps" in namespace shop \[rights\]$`)
	runRows(t, map[string]row{
		"a right that the change needs": {scene: lacking, want: fails, twin: func(s *scene) { s.server = denying("delete configmaps") }},
		"offline nobody is asked":       {scene: lacking, want: fails, twin: goOffline},
		"a dependency may grant it": {
			scene: lacking, want: fails,
			twin:     func(s *scene) { s.dependency = grant("create", "configmaps")[1:2] },
			twinWant: list(`^warning: .*unless Role shop/helper grants that first`),
		},
		"an object that the update may not have": {
			scene: lacking, want: fails,
			twin: func(s *scene) {
				s.chart = list(ConfigMap("'a{{ .Values.name | toString | sha1sum }}'", ""))
				s.values = map[string]any{"name": draft.Unknown{}}
			},
		},
		"an expected kind is not judged by a guess at its plural": {
			scene: scene{chart: list(Widget("blue", "")), expected: list("example.com/v1/Widget"), server: denying("create widgets")},
			want:  list(`^not checked: the fields of Widget`, `^not checked: the rights to Widget.example.com objects, whose CRD is not there yet$`),
			twin:  withCluster(WidgetCRD(sizedSpec)), twinWant: list(`^error: .*cannot create resource "widgets"`),
		},
		"a viewer's preview is not held to a deployer's rights": {
			scene:    scene{server: denying("create secrets")},
			want:     list(`^not checked: the rights that the update needs, since these credentials can't deploy$`),
			twin:     withRelease(func(r *Release) { r.Final = true }),
			twinWant: list(`^error: these credentials cannot create resource "secrets".*Helm keeps the release's records`),
		},
	})
}

// The cluster in memory accepts every dry run that it is not told to refuse.
func TestServerDryRun(t *testing.T) {
	asking := func(r *Release) { r.ServerDryRun = true }
	refusing := func(err error) func(*clustertest.Server) {
		return func(s *clustertest.Server) {
			s.Intercept(func(r clustertest.Request) error { return map[bool]error{true: err}[r.DryRun] })
		}
	}
	settings := ConfigMap("settings", "a: b")
	refused := scene{chart: list(settings), release: asking, server: refusing(forbidden)}
	fails := list(`^error: .*ConfigMap shop/settings: the server refuses a dry run: .*not today \[serverDryRun\]$`)
	web := deployment("web", privileged)
	limits := Manifest("v1", "LimitRange", "limits", "spec: {limits: [{type: Container, max: {cpu: 1} }]}")
	large := deployment("web", "resources: {limits: {cpu: 2} }")
	login := Manifest("v1", "Secret", "login", "")
	quoting := apierrors.NewInvalid(object.Secret, "login", field.ErrorList{field.Invalid(field.NewPath("data", "a"), "hunter2", "weak")})
	// A webhook's denial has no details.
	denial := &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: http.StatusBadRequest, Message: "denied"}}
	refusingFor := func(text string, err error) func(*clustertest.Server) {
		return func(s *clustertest.Server) {
			s.Intercept(func(r clustertest.Request) error {
				isRefused := r.DryRun && r.Key.Kind == "Deployment" && bytes.Contains(r.Body, []byte(text))
				return map[bool]error{true: err}[isRefused]
			})
		}
	}
	reader := list(settings, deployment("web", "envFrom: [{configMapRef: {name: settings} }], args: [bad]"))
	runRows(t, map[string]row{
		"a denial stands if it is the same without the earlier objects that are named": {
			scene: scene{chart: reader, release: asking, server: refusingFor("bad", denial)}, want: list(`^error: .*Deployment shop/web: .*denied`),
			twin:     func(s *scene) { s.server = refusingFor("configMapRef", denial) },
			twinWant: list(`^warning: .*unless ConfigMap shop/settings changes that`),
		},
		"the server itself doesn't look for what a workload names": {
			scene: scene{chart: reader, release: asking, server: refusingFor("configMapRef", forbidden)}, want: list(`^error: .*not today`),
			twin: withRelease(nil),
		},
		"a refusal that only the server knows of": {scene: refused, want: fails, twin: withRelease(nil)},
		"an unchanged object is not tried":        {scene: refused, want: fails, twin: func(s *scene) { s.deployed = s.chart }},
		"a dependency may change the verdict": {
			scene: refused, want: fails, twin: func(s *scene) { s.dependency = list(limits) },
			twinWant: list(`^warning: .*unless LimitRange shop/limits changes that`),
		},
		"it takes the right to write": {
			scene: refused, want: fails, twin: func(s *scene) { s.server = denying("create secrets", "create configmaps") },
			twinWant: list(`^not checked: the rights`, `^not checked: a dry run of ConfigMap shop/settings, for lack of the right`),
		},
		"offline it is missed only if it was asked for": {
			scene: scene{offline: true, chart: list(settings), release: asking},
			want:  list(`^not checked: what serverDryRun would find, since this preview is offline$`),
			twin:  withRelease(nil),
		},
		"in an update the server has the last word": {
			scene: scene{chart: list(web), cluster: list(baseline)}, want: list(`^error: .*\[podSecurity\]$`),
			twin: func(s *scene) { s.update = true },
		},
		"but not on what it has yet to see": {
			scene: scene{update: true, chart: list(limits, large)}, want: list(`^error: .*\[limitRange\]$`),
			twin: func(s *scene) {
				s.chart = list(large)
				s.cluster = list(limits)
			},
		},
		"a refusal keeps the name of the check that foresaw it": {
			scene: scene{update: true, chart: list(web), cluster: list(baseline, webhook("Mutating", "pods")), server: refusing(forbidden)},
			want:  list(`^error: .*the server refuses a dry run.* \[podSecurity\]$`),
			twin:  func(s *scene) { s.server = nil },
		},
		"a refusal quotes nothing of a Secret": {
			scene: scene{chart: list(login), release: asking, server: refusing(quoting)},
			want:  list(`the server refuses a dry run: it is invalid at data.a \[serverDryRun\]$`),
			twin:  withChart(settings), twinWant: list(`hunter2`),
		},
	})
}
