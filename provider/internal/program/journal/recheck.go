package journal

import (
	"maps"
	"slices"
)

// rechecks is how far a preview has got with rechecking its resources.
type rechecks struct {
	// settings holds the setting recheck of each provider that has one.
	settings map[string]string
	// previewed holds the resources whose turn is over, and failing the names of those whose next deploy would fail.
	previewed map[string]bool
	failing   []string
}

func (r *rechecks) note(e entry) {
	maps.Copy(r.settings, e.Rechecks)
	for _, resource := range e.Previewed {
		r.previewed[resource] = true
	}
	if e.FailsLater != "" {
		r.failing = append(r.failing, e.FailsLater)
	}
}

// AskRecheck tells a run of a provider's setting, from a process that may end before the run does.
func AskRecheck(engine, provider, setting string) {
	j := Join(engine)
	defer j.Leave()
	j.file.append(entry{Rechecks: map[string]string{provider: setting}})
}

// Recheck returns what AskRecheck was given for a provider.
func (j *Journal) Recheck(provider string) string {
	defer j.catchUp()()
	return j.rechecks.settings[provider]
}

// FailRecheck notes the name of a resource whose next deploy would fail.
func (j *Journal) FailRecheck(name string) {
	defer j.catchUp()()
	j.add(entry{FailsLater: name})
}

// EndTurn notes that a preview is done with a resource, under its name and its aliases.
func (j *Journal) EndTurn(names ...string) {
	defer j.catchUp()()
	j.add(entry{Previewed: names})
}

// FailedRechecks returns what FailRecheck was given, once the expected resources and the declared ones have all had their turn.
func (j *Journal) FailedRechecks(expected func() []string) []string {
	defer j.catchUp()()
	r := &j.rechecks
	isToCome := func(resource string) bool { return !r.previewed[resource] }
	if len(r.failing) == 0 || slices.ContainsFunc(slices.AppendSeq(expected(), maps.Keys(j.declared)), isToCome) {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(r.failing)))
}
