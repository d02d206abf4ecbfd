package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/diff"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/validate"
)

// Past is what is known of the release and its surroundings before the change.
type Past struct {
	// Before is the deployed manifest, if it could be read. Digests has its objects' digests, by ID, in any case.
	Before  []object.Object
	Digests map[string]string
	// Replaces is a release that is uninstalled before this one is installed.
	Replaces object.Release
	// Claim notes that this release wants an object, and returns the release in this run that asked first.
	Claim func(object.Key) object.Release
	// Stack identifies the Pulumi stack.
	Stack           string
	CreateNamespace bool
}

// Findings are what a check has to say besides its error.
type Findings struct {
	Warnings []string
	// Undeclared warns of CRDs that another Chart of the stack installed, and that no dependency accounts for.
	Undeclared []string
	// Adopts lists the existing objects that the release takes over.
	Adopts []object.Key
	// Outlived says that some of its objects are there already, and would be deleted by an uninstall.
	Outlived bool
}

// Warn tells the user what was found.
func (f Findings) Warn(ctx context.Context) {
	for _, warning := range slices.Concat(f.Warnings, f.Undeclared) {
		report.Warn(ctx, "%s", warning)
	}
}

type checker struct {
	*Draft
	Past
	// model has the chart's templated CRDs too.
	model *model.Model
	live  map[object.Key]*unstructured.Unstructured

	mu       sync.Mutex
	faults   []validate.Fault
	findings Findings
	hint     bool
}

// Check looks for every reason why writing the draft would fail.
func (d *Draft) Check(ctx context.Context, past Past) (Findings, error) {
	if d.Record == nil {
		return Findings{}, nil
	}
	c := &checker{Draft: d, Past: past, model: d.scene.Model.With(model.FromCRDs("the chart", d.crds()))}
	size := make(chan error, 1)
	go func() { size <- d.Record.Fit() }()
	if err := c.survey(ctx); err != nil {
		return Findings{}, err
	}
	c.add(validate.Duplicates(d.Record.Objects)...)
	c.owners(ctx)
	if err := c.contents(ctx); err != nil {
		return Findings{}, err
	}
	c.namespaces(ctx)
	if _, err := order.Install(d.Record.Objects, d.Folder.Objects); err != nil && !d.Unsure() {
		c.add(validate.Fault{Detail: err.Error()})
	}
	if err := <-size; err != nil {
		c.add(validate.Fault{Detail: err.Error()})
	}
	return c.verdict()
}

func (c *checker) add(faults ...validate.Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, faults...)
}

func fault(o object.Object, format string, args ...any) validate.Fault {
	return validate.Fault{Source: o.Source, Object: o.Key(), Detail: fmt.Sprintf(format, args...)}
}

// survey reads the live objects that the draft would change.
func (c *checker) survey(ctx context.Context) error {
	if c.model.Offline() || c.in.Unnamed {
		return nil
	}
	survey, err := c.model.Cluster.Survey(ctx, slices.Concat(c.Record.Objects, c.folder.upgraded))
	if len(survey.Unread) > 0 {
		c.unchecked("the owners and immutable fields of %s, which could not be read", report.Some(slices.SortedFunc(maps.Keys(survey.Unread), object.Compare), 4))
	}
	c.live = survey.Live
	for _, live := range c.live {
		report.Secrets(ctx).AddPossible(object.SecretData(live)...)
	}
	return err
}

func (c *checker) owners(ctx context.Context) {
	for _, o := range c.Record.Objects {
		if c.Unknown.Whole(o.Key()) || c.Unknown[diff.Everything] != nil || c.in.Unnamed {
			continue
		}
		if rival := c.Claim(o.Key()); rival != c.in.Release && !c.in.Settings.TakeOwnership {
			c.add(fault(o, "belongs to release %s too: remove it from one of the charts", rival))
			continue
		}
		live := c.live[o.Key()]
		if live == nil {
			continue
		}
		owner, owned := object.OwnerOf(live)
		freed := !object.Kept(live) || o.Kind() == object.CRD || o.Kind() == object.Namespace
		switch standing := apply.StandingOf(c.in.Release, c.Replaces, o.Key(), live); {
		case standing != apply.Foreign:
			c.findings.Outlived = c.findings.Outlived || standing == apply.Own && !object.Kept(live) && o.Kind() != object.CRD
		case live.GetDeletionTimestamp() != nil, owned && freed && (owner == c.Replaces || c.model.Releases(ctx, owner, o.Key())):
			// It will be gone by then.
			delete(c.live, o.Key())
		case c.in.Settings.TakeOwnership:
			c.findings.Adopts = append(c.findings.Adopts, o.Key())
		default:
			c.add(fault(o, "%s", apply.Refusal(live)))
			delete(c.live, o.Key())
		}
	}
}

// namespaces warns of those that objects need and nothing is known to create.
func (c *checker) namespaces(ctx context.Context) {
	if !c.scene.Preview || c.model.Offline() || c.Unsure() {
		return
	}
	needed := map[string]bool{c.in.Release.Namespace: true}
	for _, o := range c.Record.Objects {
		needed[o.GetNamespace()] = true
	}
	delete(needed, "")
	for _, namespace := range object.OfKind(c.Record.All(), object.Namespace) {
		delete(needed, namespace.GetName())
	}
	if c.CreateNamespace {
		delete(needed, c.in.Release.Namespace)
	}
	names := slices.Sorted(maps.Keys(needed))
	_ = kube.Each(ctx, names, func(_ int, name string) error {
		key := object.Key{GroupKind: object.Namespace, Name: name}
		if live, err := c.model.Cluster.Head(ctx, key, "v1"); live == nil && err == nil && !c.model.Will(ctx, key) {
			c.add(validate.Fault{Warning: true, Detail: fmt.Sprintf(
				"namespace %s doesn't exist: the update fails unless another resource creates it first, or createNamespace is set", name)})
		}
		return nil
	})
}

// quotedValue matches the value at the start of a fault's detail.
var quotedValue = regexp.MustCompile(`^([a-z ]+ )("[^"]*"|-?\d[\d.e+]*)`)

func (c *checker) verdict() (Findings, error) {
	var errs []string
	for _, f := range c.faults {
		if c.Unknown.Whole(f.Object) || f.Path != "" && c.Unknown.HasLike(f.Object, f.Path) {
			continue
		}
		if f.Path != "" && c.Masked.HasLike(f.Object, f.Path) {
			f.Detail = quotedValue.ReplaceAllString(f.Detail, "${1}"+redact.Mask)
		}
		// A template that picks a stand-in apart tends to get nothing, whichever one it is.
		if f.Missing && !f.Warning && c.Unsure() {
			f.Warning, f.Detail = true, f.Detail+" (unless it comes from an unknown input)"
		}
		if f.Warning {
			c.findings.Warnings = append(c.findings.Warnings, f.String())
		} else {
			errs = append(errs, f.String())
		}
	}
	slices.Sort(c.findings.Warnings)
	slices.Sort(errs)
	if errs = slices.Compact(errs); len(errs) == 0 {
		return c.findings, nil
	}
	text := fmt.Sprintf("the chart can't be applied:%s", report.Lines(errs))
	if c.hint {
		text += "\n" + Hint
	}
	return c.findings, errors.New(text)
}
