package source

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// requireDependencies refuses what `helm install` does: it goes by name alone, ignores conditions, and looks at no sub-chart.
func requireDependencies(root *engine.Chart) error {
	var missing []string
	for _, dependency := range root.Metadata.Dependencies {
		if len(heldAs(root, dependency.Name)) == 0 && !slices.Contains(missing, dependency.Name) {
			missing = append(missing, dependency.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("dependencies are in Chart.yaml but missing from charts/: %s: set dependencyUpdate, or run `helm dependency build`",
			strings.Join(missing, ", "))
	}
	return nil
}

func heldAs(chart *engine.Chart, name string) []*engine.Chart {
	return slices.DeleteFunc(slices.Clone(chart.Subcharts), func(held *engine.Chart) bool { return held.Name() != name })
}

// mismatches lists, at every depth, where charts/ isn't what Chart.yaml asks for, and what Helm makes of that.
func mismatches(helm engine.Engine, chart *engine.Chart, at string) (found []string) {
	add := func(format string, args ...any) {
		found = append(found, path.Join(at, "Chart.yaml")+" "+fmt.Sprintf(format, args...))
	}
	// Helm matches no sub-chart to a dependency that has no version, which shows only if it has an alias.
	fits := func(d *engine.Dependency, held *engine.Chart) bool {
		return d.Name == held.Name() && (d.Version == "" && d.Alias == "" || helm.Supports(d.Version, held.Metadata.Version))
	}
	declared := chart.Metadata.Dependencies
	unmet := map[string]bool{}
	// Of several that fit, Helm takes the first.
	taken := map[*engine.Chart]bool{}
	for _, d := range declared {
		held := heldAs(chart, d.Name)
		if i := slices.IndexFunc(held, func(c *engine.Chart) bool { return fits(d, c) }); i >= 0 {
			taken[held[i]] = true
			continue
		}
		unmet[d.Name] = true
		asked := d.Name + " " + cmp.Or(d.Version, "with no version")
		switch {
		case len(held) == 0:
			add("asks for %s, which charts/ lacks, so it is left out", asked)
		case d.Alias != "":
			add("asks for %s as %s, and charts/ holds %s, so %s is left out", asked, d.Alias, versionsOf(held), d.Alias)
		default:
			add("asks for %s, and charts/ holds %s", asked, versionsOf(held))
		}
	}
	for _, held := range chart.Subcharts {
		// Helm lets a chart hold a sub-chart that it doesn't declare. One of a declared name is a leftover.
		isDeclared := slices.ContainsFunc(declared, func(d *engine.Dependency) bool { return d.Name == held.Name() })
		switch {
		case !isDeclared || taken[held] || unmet[held.Name()]:
		case slices.ContainsFunc(declared, func(d *engine.Dependency) bool { return fits(d, held) }):
			add("fits more than one %s in charts/, so %s is left out", held.Name(), held.Metadata.Version)
		default:
			add("doesn't ask for %s %s, which charts/ holds too", held.Name(), held.Metadata.Version)
		}
		found = append(found, mismatches(helm, held, path.Join(at, "charts", held.Name()))...)
	}
	return found
}

// lockMismatches lists the sub-charts that fit Chart.yaml and are not those in Chart.lock, as after a pull of a newer lock.
func lockMismatches(chart *engine.Chart) (found []string) {
	for _, d := range chart.Metadata.Dependencies {
		want, err := parseVersion(d.Version, false)
		if err != nil {
			continue
		}
		held := heldAs(chart, d.Name)
		holds := func(v version) bool {
			return slices.ContainsFunc(held, func(c *engine.Chart) bool { return v.check(c.Metadata.Version) == nil })
		}
		if exact := locked(chart.Lock, d, want); holds(want) && !holds(exact) {
			found = append(found, fmt.Sprintf("Chart.lock asks for %s %s, and charts/ holds %s", d.Name, exact.text, versionsOf(held)))
		}
	}
	return found
}

func versionsOf(charts []*engine.Chart) string {
	versions := make([]string, len(charts))
	for i, chart := range charts {
		versions[i] = chart.Metadata.Version
	}
	return strings.Join(versions, " and ")
}
