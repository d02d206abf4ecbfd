// Package journal lets the provider instances of one preview or update tell each other which resources the program has,
// and who wants which release and object.
package journal

import (
	"cmp"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
)

// Journal is what the provider instances of one preview or update tell each other.
type Journal struct {
	mu   sync.Mutex
	file *sharedFile
	// inProgram says that this process serves the program, and so lives until the run is over.
	inProgram bool

	// salt makes digests that mean nothing outside the run. The first that any process offers counts.
	salt     string
	members  map[string]Member
	declared map[string]bool
	// designs holds, for each object, those who want or delete it, in the order that they said so.
	designs  map[string][]design
	reporter string
	offers   []dependency.Offer
	family   family
	rechecks rechecks
}

// entry is a line of the journal. It names objects by salted digests alone, since those may be secret.
type entry struct {
	Salt     string            `json:"salt,omitempty"`
	Member   *Member           `json:"member,omitempty"`
	Declared []string          `json:"declared,omitempty"`
	Reporter string            `json:"reporter,omitempty"`
	Offer    *dependency.Offer `json:"offer,omitempty"`

	Rechecks   map[string]string `json:"rechecks,omitempty"`
	FailsLater string            `json:"failsLater,omitempty"`
	Previewed  []string          `json:"previewed,omitempty"`

	Watching bool      `json:"watching,omitempty"`
	Relative *Relative `json:"relative,omitempty"`
	Finished string    `json:"finished,omitempty"`

	Release object.Release `json:"release,omitzero"`
	Wants   []string       `json:"wants,omitempty"`
	Deletes []string       `json:"deletes,omitempty"`
}

// Member is a resource that the program has, and that the run may change.
type Member struct {
	// Resource is a digest of its URN, and Name its name in the program.
	Resource, Name string
	Release        object.Release
	// ProtectData is its input.
	ProtectData *bool
	// TookOver is the instance of the resource that it replaces, once it has made that one's release its own.
	TookOver string
	// Failed says that it was refused, failed or was skipped.
	Failed bool
}

type design struct {
	release object.Release
	deletes bool
}

// Join takes part in the run that an engine serves at an address. With no address, the run is this process's alone.
func Join(engine string) *Journal {
	path := ""
	if engine != "" {
		path = filepath.Join(os.TempDir(), "helmchain-run-"+object.Digest(engine, os.Getppid(), os.Getuid()))
	}
	return &Journal{
		file: openFile(path), members: map[string]Member{}, declared: map[string]bool{}, designs: map[string][]design{},
		family: family{relatives: map[string]Relative{}}, rechecks: rechecks{settings: map[string]string{}, previewed: map[string]bool{}},
	}
}

// Leave ends this process's part in the run.
func (j *Journal) Leave() {
	defer j.catchUp()()
	j.file.close(j.inProgram)
}

// catchUp locks the run and reads what is new. Call the result to unlock it.
func (j *Journal) catchUp() (unlock func()) {
	j.mu.Lock()
	j.read()
	return j.mu.Unlock
}

func (j *Journal) read() {
	for _, e := range j.file.news() {
		j.salt = cmp.Or(j.salt, e.Salt)
		j.reporter = cmp.Or(j.reporter, e.Reporter)
		j.family.note(e)
		j.rechecks.note(e)
		if e.Member != nil {
			j.members[e.Member.Resource] = *e.Member
		}
		if e.Offer != nil {
			j.offers = append(j.offers, *e.Offer)
		}
		for _, resource := range e.Declared {
			j.declared[resource] = true
		}
		for _, id := range e.Wants {
			j.designs[id] = append(j.designs[id], design{release: e.Release})
		}
		for _, id := range e.Deletes {
			j.designs[id] = append(j.designs[id], design{release: e.Release, deletes: true})
		}
	}
}

func (j *Journal) add(e entry) {
	j.inProgram = true
	j.file.append(e)
	j.read()
}

// IsShared is false if the run's other processes can't be heard.
func (j *Journal) IsShared() bool {
	defer j.catchUp()()
	return j.file.file != nil || j.file.read > 0
}

func (j *Journal) digest(parts ...any) string { return object.Digest(j.salt, parts) }

// Declare notes that the program has resources, under their names and their aliases.
func (j *Journal) Declare(resources ...string) {
	defer j.catchUp()()
	j.add(entry{Declared: resources})
}

// IsDeclared reports whether the program has a resource.
func (j *Journal) IsDeclared(resource string) bool {
	defer j.catchUp()()
	_, checked := j.members[resource]
	return checked || j.declared[resource]
}

// Enter notes a resource that takes part in the run, or what has become of it.
func (j *Journal) Enter(m Member) {
	defer j.catchUp()()
	j.add(entry{Member: &m})
}

// Members returns the resources that take part in the run.
func (j *Journal) Members() []Member {
	defer j.catchUp()()
	members := make([]Member, 0, len(j.members))
	for _, resource := range slices.Sorted(maps.Keys(j.members)) {
		members = append(members, j.members[resource])
	}
	return members
}

// Volunteer reports whether the caller is the first of the run to offer to report on the resources that leave the program.
func (j *Journal) Volunteer() bool {
	defer j.catchUp()()
	name := rand.Text()
	if j.reporter == "" {
		j.add(entry{Reporter: name})
	}
	return j.reporter == name
}

// HasReporter reports whether anyone has volunteered.
func (j *Journal) HasReporter() bool {
	defer j.catchUp()()
	return j.reporter != ""
}

// Peers are the releases of a run on one cluster, as one of them sees them.
type Peers struct {
	Journal *Journal
	// Cluster is the same for all who share it.
	Cluster string
	// Links are the dependencies of the release that asks.
	Links []*dependency.Link
}

// Announce says which objects a release wants and which it will delete with their data, and returns who is in the way.
// Of two releases at odds, at least the later to speak learns of the other.
func (p Peers) Announce(release object.Release, wants, deletes []object.Key) map[object.Key]plan.Rival {
	j := p.Journal
	defer j.catchUp()()
	if j.salt == "" {
		j.add(entry{Salt: rand.Text()})
	}
	ids := func(keys []object.Key) []string {
		all := make([]string, len(keys))
		for i, key := range keys {
			all[i] = j.digest(p.Cluster, key.ID())
		}
		return all
	}
	e := entry{Release: release, Wants: ids(wants), Deletes: ids(deletes)}
	j.add(e)
	rivals, keys, dependencies := map[object.Key]plan.Rival{}, slices.Concat(wants, deletes), dependency.Closure(p.Links)
	for i, id := range slices.Concat(e.Wants, e.Deletes) {
		if first := j.designs[id][0]; first.release != release {
			precedes := slices.ContainsFunc(dependencies, func(l *dependency.Link) bool { return l.Release == first.release })
			rivals[keys[i]] = plan.Rival{Release: first.release, Deletes: first.deletes, Precedes: precedes}
		}
	}
	return rivals
}

// Heir returns another release that has asked for an object.
func (p Peers) Heir(key object.Key, of object.Release) (object.Release, bool) {
	defer p.Journal.catchUp()()
	for _, d := range p.Journal.designs[p.Journal.digest(p.Cluster, key.ID())] {
		if !d.deletes && d.release != of {
			return d.release, true
		}
	}
	return object.Release{}, false
}

// Offer tells the run what a Chart brings. The names must not be secret.
func (j *Journal) Offer(o dependency.Offer) {
	defer j.catchUp()()
	j.add(entry{Offer: &o})
}

// Offers returns what the Charts that have had their turn bring.
func (j *Journal) Offers() []dependency.Offer {
	defer j.catchUp()()
	return slices.Clone(j.offers)
}
