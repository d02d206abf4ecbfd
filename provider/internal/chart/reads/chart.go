package reads

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// file is a template that Helm runs.
type file struct {
	path    string
	source  []byte
	context value
	// scope is the path of its chart's values.
	scope Path
}

// load takes in a chart and its sub-charts, and returns the dot of its templates.
func (a *analysis) load(chart *engine.Chart, folder string, scope Path, own *object) value {
	own.place.isValues = true
	subcharts := &object{fields: map[string]value{}, shared: true}
	context := only(&object{isContext: true, shared: true, fields: map[string]value{
		"Values": only(own), "Subcharts": only(subcharts), "Files": only(&object{files: chart.Files}),
		"Template": only(&object{fields: map[string]value{"BasePath": text(folder + "/templates"), "Name": opaque}}),
		"Chart":    opaque, "Release": opaque, "Capabilities": opaque,
	}})
	for _, template := range chart.Templates {
		name := path.Join(folder, template.Name)
		a.library.add(template.Data)
		a.library.define(name, definition{template.Data, body})
		if !strings.HasPrefix(path.Base(name), "_") && !strings.EqualFold(chart.Metadata.Type, "library") {
			a.files = append(a.files, file{name, template.Data, context, scope})
		}
	}
	for _, dependency := range chart.Metadata.Dependencies {
		a.readSwitches(dependency, own)
	}
	for _, sub := range SubchartsOf(chart) {
		inner := own.place.child(sub.Name)
		inner.place.child("global").merge(only(own.place.child("global")))
		loaded := a.load(sub.Chart, path.Join(folder, "charts", sub.Name), scope.child(sub.Name), inner)
		subcharts.set(text(sub.Name), loaded)
	}
	return context
}

// readSwitches reads the values by which Helm enables a sub-chart.
func (a *analysis) readSwitches(dependency *engine.Dependency, own *object) {
	var switches value
	for condition := range strings.SplitSeq(strings.TrimSpace(dependency.Condition), ",") {
		if condition != "" {
			switches = union(switches, only(own).at(condition))
		}
	}
	for _, tag := range dependency.Tags {
		switches = union(switches, only(a.root).field("tags").field(tag))
	}
	a.note(Enabling, switches)
	switches.readWhole(nil)
}

// at reads a path of keys with dots between them.
func (v value) at(dotted string) value {
	for key := range strings.SplitSeq(dotted, ".") {
		v = v.field(key)
	}
	return v
}

// inHelmsOrder sorts templates as Helm runs them, which decides who sees what another has `set`.
func inHelmsOrder(a, b file) int {
	return cmp.Or(cmp.Compare(strings.Count(b.path, "/"), strings.Count(a.path, "/")), cmp.Compare(b.path, a.path))
}

// sortByLikelihood puts first the templates of the innermost chart that a path leads into, and of those the ones that
// have most of its keys.
func sortByLikelihood(files []file, sought Path) {
	likelihood := map[string]int{}
	for _, f := range files {
		if !sought.Within(f.scope) {
			continue
		}
		likelihood[f.path] = 1 + len(f.scope)*len(sought)
		for _, key := range sought[len(f.scope):] {
			if bytes.Contains(f.source, []byte("."+key)) {
				likelihood[f.path]++
			}
		}
	}
	slices.SortFunc(files, func(a, b file) int {
		return cmp.Or(cmp.Compare(likelihood[b.path], likelihood[a.path]), cmp.Compare(len(a.source), len(b.source)))
	})
}

// Subchart is a chart under one of the names that its parent gives it.
type Subchart struct {
	Name    string
	Chart   *engine.Chart
	imports []any
}

// SubchartsOf lists a sub-chart once for each of its aliases.
func SubchartsOf(parent *engine.Chart) (all []Subchart) {
	for _, chart := range parent.Subcharts {
		before := len(all)
		for _, dependency := range parent.Metadata.Dependencies {
			if dependency.Name == chart.Name() {
				all = append(all, Subchart{cmp.Or(dependency.Alias, dependency.Name), chart, dependency.ImportValues})
			}
		}
		if len(all) == before {
			all = append(all, Subchart{Name: chart.Name(), Chart: chart})
		}
	}
	return all
}
