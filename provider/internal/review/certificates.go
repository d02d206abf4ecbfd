package review

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"k8s.io/client-go/util/cert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
)

// renewal is a Secret that gets new certificates while pods that were started with the old ones go on running.
type renewal struct {
	secret *entry
	// old is empty if the Secret could not be read.
	old, next []*x509.Certificate
	holders   []*entry
	// certain is false if the certificates may stay after all, or the pods may be replaced.
	certain bool
}

func (r riskFinder) certificates(entries []*entry) (risks []Risk) {
	for _, found := range r.renewals(entries) {
		if !found.certain {
			continue
		}
		message := fmt.Sprintf("%s gets a new certificate, and the pods of %s aren't restarted, so they use the old one until they reload it",
			found.secret.step.Key(), namesOf(found.holders))
		if clients := r.switchedBundles(found); len(clients) > 0 {
			message += "; the caBundle of " + log.Some(clients, 3) + " changes at once, so the API server's calls fail until then"
		}
		message += ". Give the chart a certificate that lasts, such as one from cert-manager, or restart the pods by changing an annotation of theirs"
		risks = append(risks, r.risk(Certificate, message, append([]*entry{found.secret}, found.holders...)...))
	}
	return risks
}

func (r riskFinder) renewals(entries []*entry) (all []renewal) {
	for _, e := range entries {
		isUnknown := e.lacksOldSide() || e.mayDiffer || e.assumed
		if e.step.Kind() != object.Secret || e.before == nil && !isUnknown {
			continue
		}
		found := renewal{secret: e}
		var renewed []string
		before := object.Field[map[string]any](e.before, "data")
		after := object.Field[map[string]any](e.after, "data")
		if isUnknown {
			after = object.Field[map[string]any](object.AsStored(e.step.Declared).Object, "data")
		}
		for _, name := range slices.Sorted(maps.Keys(after)) {
			old := certificatesIn(before[name])
			next := certificatesIn(after[name])
			// A bundle that only gains certificates leaves the old ones valid.
			isReplaced := slices.ContainsFunc(old, func(c *x509.Certificate) bool { return !slices.ContainsFunc(next, c.Equal) })
			isCompared := !isUnknown && !skeleton.IsGap(diff.Plain(before[name]))
			if len(next) == 0 || isCompared && !isReplaced {
				continue
			}
			renewed = append(renewed, name)
			found.old = append(found.old, old...)
			found.next = append(found.next, next...)
			// A chart that looks its Secret up generates a certificate only where it finds none.
			alwaysDiffers := r.isGenerated(e.step.Key(), name) && !r.UnknownLookups
			found.certain = found.certain || isReplaced || alwaysDiffers
		}
		found.holders = r.holdersOf(e.step.Key(), renewed, entries)
		known := slices.DeleteFunc(slices.Clone(found.holders), r.mayRestart)
		if len(known) > 0 {
			found.holders = known
		}
		found.certain = found.certain && len(known) > 0
		if len(found.holders) > 0 {
			all = append(all, found)
		}
	}
	return all
}

func (r riskFinder) isGenerated(secret object.Key, name string) bool {
	return r.Masks.Generated.Has(secret, "data."+name) || r.Masks.Generated.Has(secret, "stringData."+name)
}

// certificatesIn parses a value of a Secret, or a caBundle. It returns none for any other text.
func certificatesIn(encoded any) []*x509.Certificate {
	text, _ := diff.Plain(encoded).(string)
	decoded, _ := base64.StdEncoding.DecodeString(text)
	certificates, _ := cert.ParseCertsPEM(decoded)
	return certificates
}

// holdersOf returns the workloads with running pods that are given some keys of a Secret, unless they are sure to restart.
func (r riskFinder) holdersOf(secret object.Key, keys []string, entries []*entry) (holders []*entry) {
	for _, e := range entries {
		key := e.step.Key()
		if !isWorkload(key) || key.Namespace != secret.Namespace {
			continue
		}
		declared := e.step.Declared.Object
		stays := slices.Contains([]plan.Action{plan.None, plan.Update, plan.Recreate}, e.step.Action)
		hasPods := stays && !is(object.Field[map[string]any](declared, "spec"), "replicas", 0)
		alwaysRestarts := r.Masks.Generated.Has(key, "spec.template") && rollsOut(declared)
		isReplaced := restarts(e) || alwaysRestarts
		reads := func(name string) bool {
			return object.ReadsSecretKey(object.PodSpec(key.GroupKind, declared), secret.Name, name)
		}
		if hasPods && !isReplaced && slices.ContainsFunc(keys, reads) {
			holders = append(holders, e)
		}
	}
	return holders
}

func (r riskFinder) mayRestart(workload *entry) bool {
	return (workload.lacksOldSide() || workload.assumed) && rollsOut(workload.step.Declared.Object)
}

// switchedBundles names the objects by which the API server will trust the new certificates, and not the old.
func (r riskFinder) switchedBundles(found renewal) (keys []object.Key) {
	for _, o := range r.Change.Request.Target.Objects {
		bundles := []any{object.Field[any](o.Object, "spec", "caBundle"), object.Field[any](o.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle")}
		for _, webhook := range object.Items(o.Object, "webhooks") {
			bundles = append(bundles, object.Field[any](webhook, "clientConfig", "caBundle"))
		}
		if slices.ContainsFunc(bundles, func(bundle any) bool { return trusts(bundle, found.next) && !trusts(bundle, found.old) }) {
			keys = append(keys, o.Key())
		}
	}
	return keys
}

func trusts(bundle any, certificates []*x509.Certificate) bool {
	for _, authority := range certificatesIn(bundle) {
		if slices.ContainsFunc(certificates, func(c *x509.Certificate) bool { return c.Equal(authority) || c.CheckSignatureFrom(authority) == nil }) {
			return true
		}
	}
	return false
}
