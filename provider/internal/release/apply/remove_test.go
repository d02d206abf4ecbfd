package apply

import (
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// owning makes a stored object the owner of another.
func owning(owner, o object.Object) script {
	return func(s *clustertest.Server) { s.Put(ownedBy(s.Get(owner.Key()), o)) }
}

func TestADeletionIsPlannedAgainAtItsTurn(t *testing.T) {
	const deletion = "delete ConfigMap ns/config"
	prune := func(meanwhile script, said string, writes ...string) scenario {
		return scenario{history: deployed(objects(config)), meanwhile: meanwhile, said: said, writes: writes}
	}
	taken := storing(other.Stamp(config))
	run(t, map[string]scenario{
		"nothing has changed":              prune(nil, "^$", "delete ConfigMap config"),
		"it has gone":                      prune(removing(config), "^$"),
		"another release has taken it":     prune(taken, "keeping ConfigMap ns/config, since it now belongs to release ns/other"),
		"in the last moment":               prune(justBefore(deletion, taken), "it now belongs to release ns/other"),
		"someone has asked to keep it":     prune(justBefore(deletion, storing(app.Stamp(config.Keeping()))), "its helm.sh/resource-policy is keep"),
		"it has come to own a claim":       prune(owning(config, claim), "warning: keeping ConfigMap ns/config, since that would delete PersistentVolumeClaim ns/data"),
		"it changes while it is looked at": prune(failing(deletion, races, conflict), "^$", "delete ConfigMap config"),
		"another release wants its data": {
			history: deployed(objects(claim, config)), policy: plan.Policy{Consent: plan.Consent{All: true}}, wanted: objects(claim, config),
			writes: []string{"delete ConfigMap config"}, said: "keeping PersistentVolumeClaim ns/data, since release ns/other wants it",
		},
		"it can't be read any more": {
			history: deployed(objects(config)), meanwhile: failing("get ConfigMap ns/config", clustertest.Always, forbidden), err: "reading ConfigMap ns/config",
		},
		"a failed search for claims lets no owner go": {
			history: deployed(objects(config)), err: "ConfigMap ns/config, whose contents can't be read",
			before: all(owning(config, claim), failing("list PersistentVolumeClaim ns/", clustertest.Always, apierrors.NewInternalError(errors.New("down")))),
		},
	})
}

func TestARemovalEndsWhenItsObjectsAreGone(t *testing.T) {
	const configuration = "delete ValidatingWebhookConfiguration check"
	needsWebhook := func(s *clustertest.Server) {
		s.Intercept(func(r clustertest.Request) error {
			if r.Verb == "delete" && r.Key == widget.Key() && s.Get(webhook("").Key()) != nil {
				return webhookDown
			}
			return nil
		})
	}
	run(t, map[string]scenario{
		"a finalizer holds up the later stages": {
			operation: plan.Uninstall, history: deployed(objects(finalized(web), config)),
			writes: []string{"delete Deployment web"}, err: "Deployment ns/web is not gone after 30s: it is held by the finalizer example.com/hold",
		},
		"until it is done": {
			operation: plan.Uninstall, history: deployed(objects(finalized(web), config)), meanwhile: later(removing(web)),
			writes: []string{"delete Deployment web", "delete ConfigMap config"},
		},
		"a refusal": {
			operation: plan.Uninstall, history: deployed(objects(web, config)), meanwhile: failing("delete Deployment ns/web", 1, forbidden),
			err: "deleting Deployment ns/web: .*no right",
		},
		"an upgrade leaves a claim to finish alone": {
			history: deployed(objects(finalized(claim))), policy: plan.Policy{Consent: plan.Consent{All: true}},
			writes: []string{"delete PersistentVolumeClaim data"}, said: "Kubernetes finishes the deletion once no pod holds it up",
		},
		"the chart's webhook goes after what it is asked about": {
			operation: plan.Uninstall, others: objects(crd), history: deployed(objects(widget, webhook("Fail"))), writes: []string{"delete Widget widget", configuration},
		},
		"or first, if it doesn't answer": {
			operation: plan.Uninstall, others: objects(crd), history: deployed(objects(widget, webhook("Fail"))), meanwhile: needsWebhook,
			writes: []string{configuration, "delete Widget widget"}, said: "warning: removing the chart's webhook configurations early",
		},
	})
}

func TestACRDOrANamespaceIsKeptForWhatItHolds(t *testing.T) {
	theirs := manifest("v1 Secret space/theirs", "")
	role := manifest("rbac.authorization.k8s.io/v1 ClusterRole role", "")
	uninstall := func(container object.Object, meanwhile script, said, write string) scenario {
		return scenario{
			operation: plan.Uninstall, history: deployed(objects(container)), others: objects(role), meanwhile: meanwhile, said: said, writes: []string{write},
		}
	}
	const definition = " CustomResourceDefinition widgets.example.com"
	run(t, map[string]scenario{
		"nothing":                        uninstall(space, nil, "^$", "delete Namespace space"),
		"someone's object":               uninstall(space, storing(theirs), "warning: keeping Namespace space.*theirs", "patch Namespace space"),
		"an object whose owner lives on": uninstall(space, owning(role, theirs), "warning: keeping Namespace space.*theirs", "patch Namespace space"),
		"someone's instance":             uninstall(crd, storing(widget), "warning: keeping"+definition+".*Widget ns/widget", "patch"+definition),
		"an instance that the garbage collector is about to take": uninstall(crd,
			all(owning(role, widget), removing(role), after(collectionTime/2, removing(widget))), "^$", "delete"+definition),
	})
}

func TestWhatStaysOutlivesItsOwner(t *testing.T) {
	owned := func(s *clustertest.Server) { s.Put(ownedBy(s.Get(secret.Key()), app.Stamp(config))) }
	stays := func(meanwhile script, writes ...string) scenario {
		return scenario{
			history: deployed(objects(secret, config)), manifest: objects(config), before: owned, meanwhile: meanwhile,
			writes: writes, said: "ConfigMap ns/config stays, and is no longer owned by Secret secret",
		}
	}
	const deletion = "delete Secret ns/secret"
	run(t, map[string]scenario{
		"it is detached first":                   stays(nil, "patch ConfigMap config", "delete Secret secret"),
		"and again, if a controller was quicker": stays(justBefore(deletion, owned), "patch ConfigMap config", "delete Secret secret", "patch ConfigMap config"),
		"or made again, if the collector was":    stays(justBefore(deletion, removing(config)), "patch ConfigMap config", "delete Secret secret", "create ConfigMap config"),
		"the owner stays if that fails": {
			history: deployed(objects(secret, config)), manifest: objects(config), before: owned, meanwhile: failing("patch ConfigMap ns/config", 1, forbidden),
			err: "removing an owner reference from ConfigMap ns/config",
		},
	})
}
