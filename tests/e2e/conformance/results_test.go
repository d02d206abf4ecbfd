package conformance

import (
	"slices"
	"strings"
	"sync"
)

// A check is a row of the report.
type check string

const (
	helmAgrees     check = "Helm"
	offlinePreview check = "Offline preview"
	emptyPreview   check = "Preview"
	installs       check = "Up"
	upgrades       check = "Upgrade"
	trueDiff       check = "True diff"
	sameRecord     check = "Same record"
	sameWithHelm4  check = "Same record with Helm 4"
	sameObjects    check = "Same live objects"
	steady         check = "No change"
	destroys       check = "Destroy"
)

var checks = []check{helmAgrees, offlinePreview, emptyPreview, installs, upgrades, trueDiff, sameRecord, sameWithHelm4, sameObjects, steady, destroys}

// A result is what became of one subject.
type result struct {
	// passed lacks the checks that were not made.
	passed map[check]bool
	// compared counts live objects, and generated the fields of them that were excused.
	compared, generated int
	// left counts what a destroy rightly left, by reason.
	left map[string]int
	// warnings counts those of the first online preview, by the check that gave them.
	warnings        map[string]int
	tooLargeForHelm bool
	// told is about the upgrade's preview. So is its length, beside that of a list of every changed field.
	told             tally
	preview, byField length
}

// results is shared by the groups, since a chart that others need may be in several.
type results struct {
	subjects []*subject

	mu sync.Mutex
	of map[*subject]*result
}

func newResults(groups [][]*subject) *results {
	rs := &results{of: map[*subject]*result{}}
	for _, s := range slices.Concat(groups...) {
		if rs.of[s] == nil {
			rs.subjects = append(rs.subjects, s)
			rs.of[s] = &result{passed: map[check]bool{}}
		}
	}
	slices.SortFunc(rs.subjects, func(a, b *subject) int { return strings.Compare(a.String(), b.String()) })
	return rs
}

func (rs *results) note(s *subject, use func(*result)) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	use(rs.of[s])
}

// record never overwrites a failure.
func (rs *results) record(s *subject, c check, passed bool) {
	rs.note(s, func(r *result) { r.passed[c] = passed && !r.failed(c) })
}

func (rs *results) failed(s *subject, c check) (failed bool) {
	rs.note(s, func(r *result) { failed = r.failed(c) })
	return failed
}

func (r *result) failed(c check) bool {
	passed, ran := r.passed[c]
	return ran && !passed
}
