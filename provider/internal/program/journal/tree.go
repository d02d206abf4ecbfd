package journal

import "slices"

// Relative is a resource of the program, of any provider, that a Chart may be inside. IDs are as the engine has them.
type Relative struct {
	ID, Parent string
	DependsOn  []string `json:",omitempty"`
}

// family is what a run has seen of the program's tree.
type family struct {
	watched   bool
	relatives map[string]Relative
	// finished holds the Charts that have had their turn.
	finished []string
}

func (f *family) note(e entry) {
	f.watched = f.watched || e.Watching
	if e.Relative != nil {
		f.relatives[e.Relative.ID] = *e.Relative
	}
	if e.Finished != "" {
		f.finished = append(f.finished, e.Finished)
	}
}

// lineage returns a resource and its ancestors, the outermost first. Of that one, no more than the ID may be known.
func (f *family) lineage(id string) (line []Relative) {
	for id != "" {
		relative := f.relatives[id]
		relative.ID = id
		line = append(line, relative)
		id = relative.Parent
	}
	slices.Reverse(line)
	return line
}

// Tree is the program's resources and their parents, as far as any process of the run has seen them.
type Tree struct{ journal *Journal }

// Tree returns that part of the journal.
func (j *Journal) Tree() Tree { return Tree{j} }

// IsWatched reports whether some process of the run is shown the program's registrations.
func (t Tree) IsWatched() bool {
	defer t.journal.catchUp()()
	return t.journal.family.watched
}

// Watching notes that this process is shown every registration from now on.
func (t Tree) Watching() {
	defer t.journal.catchUp()()
	t.journal.add(entry{Watching: true})
}

// Register notes a resource's place in the program.
func (t Tree) Register(relative Relative) {
	defer t.journal.catchUp()()
	t.journal.add(entry{Relative: &relative})
}

// Has reports whether a resource's registration was seen.
func (t Tree) Has(id string) bool {
	defer t.journal.catchUp()()
	_, seen := t.journal.family.relatives[id]
	return seen
}

// Finish notes that a Chart has had its turn.
func (t Tree) Finish(chart string) {
	defer t.journal.catchUp()()
	t.journal.add(entry{Finished: chart})
}

// Lineage returns a resource and those of its ancestors that are known, the outermost first.
func (t Tree) Lineage(id string) []Relative {
	defer t.journal.catchUp()()
	return t.journal.family.lineage(id)
}

// Finished returns the Charts that have had their turn, and whose lineage meets a condition.
func (t Tree) Finished(condition func(lineage []Relative) bool) []string {
	defer t.journal.catchUp()()
	return slices.DeleteFunc(slices.Clone(t.journal.family.finished), func(chart string) bool { return !condition(t.journal.family.lineage(chart)) })
}
