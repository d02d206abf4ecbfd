package walk

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const pullSecret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: pull\nstringData: {token: theirs}\n"

func template(group string) []string {
	const events = `helm.sh/hook: "post-install,post-upgrade"`
	return []string{
		e2e.Claim("{{ .Release.Name }}-data"),
		e2e.ConfigMap("{{ .Release.Name }}", "{tick: '{{ .Values.tick }}'}"),
		"{{ range .Values.data }}\n---\n{{ if hasPrefix `widget` . }}\n" + e2e.Finalized(e2e.Widget(group, "{{ . }}", "{}")) +
			"{{ else if hasPrefix `owner` . }}\n" + e2e.ConfigMap("{{ . }}", "{}") + "{{ else }}\n" + e2e.Claim("{{ . }}") + "{{ end }}\n{{ end }}",
		e2e.When(".Values.hooks", e2e.Annotated(pullSecret, events), e2e.Annotated("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {{ .Release.Namespace }}-theirs", events)),
		e2e.When(".Values.script", e2e.Job("wait-{{ .Values.tick }}", "{"+events+"}", "{{ .Values.script }}")),
	}
}

// chart is a Chart resource.
type chart struct {
	name, release, provider, alias, after string
	data                                  []string
	tick                                  int
	script                                string
	named, hooks, atomic, take            bool
	// cluster is the one that its own kubeconfig names. With none, it is on the first.
	cluster string
}

func (c chart) place() string { return cmp.Or(c.cluster, first) }

// program is a value: changing a copy leaves the original alone, provided that lists of data are replaced whole.
type program []chart

func (p program) declarations() []string {
	var all []string
	for _, c := range p {
		// With takeOwnership, the hooks would be asked to overwrite what they find.
		hooks := c.hooks && !c.take
		inputs := fmt.Sprintf("chart: ./app, timeout: 60, atomic: %t, takeOwnership: %t, values: {tick: %d, hooks: %t, script: %q, data: [%s]}",
			c.atomic, c.take, c.tick, hooks, c.script, strings.Join(c.data, ", "))
		if c.named {
			inputs += ", name: " + c.release
		}
		if c.cluster != "" {
			inputs += ", kubeconfig: ./" + c.cluster
		}
		var options []string
		if c.provider != "" {
			all = append(all, stack.Provider(c.provider, ""))
			options = append(options, stack.Using(c.provider))
		}
		if c.alias != "" {
			options = append(options, "aliases: [{name: "+c.alias+"}]")
		}
		if c.after != "" {
			options = append(options, stack.DependsOn(c.after))
		}
		all = append(all, stack.Chart(c.name, inputs, options...))
	}
	return all
}

// move is a change of the program, and the command that goes with it.
type move struct {
	name    string
	program program
	command []string
	// loose is a claim that someone makes by hand beforehand.
	loose string
	// switched says that kubectl's current context is the other cluster's meanwhile.
	switched bool
	// revert says that the user takes the change back if it fails, and insist that they try again.
	killed, mayFail, revert, insist bool
}

// user chooses moves, and remembers which data they have asked to lose.
type user struct {
	random  *rand.Rand
	program program
	// allowed holds the names in the stack's permissions, which are never taken out, and destroyed those that a destroy was meant for.
	allowed, destroyed map[string]bool
	count              int
}

func newUser(seed uint64) *user {
	return &user{random: rand.New(rand.NewPCG(seed, seed)), allowed: map[string]bool{}, destroyed: map[string]bool{}}
}

func (u *user) chance(oneIn int) bool { return u.random.IntN(oneIn) == 0 }

func (u *user) fresh(prefix string) string {
	u.count++
	return fmt.Sprint(prefix, u.count)
}

func (u *user) freshData() string {
	return u.fresh([]string{"claim", "widget", "owner"}[u.random.IntN(3)])
}

// giveUp notes the names of a Chart's data.
func giveUp(names map[string]bool, c chart) {
	for _, name := range append([]string{c.release + "-data"}, c.data...) {
		names[name] = true
		names[ownedBy(name)] = true
	}
}

// ownedBy names the claim that an operator makes for an owner.
func ownedBy(owner string) string { return "of-" + owner }

// risk is for a move that deletes a Chart's data. Half of the time the user has not allowed that, and takes the move back.
func (u *user) risk(m *move, c chart) (allowed bool) {
	if allowed = u.chance(2); allowed {
		giveUp(u.allowed, c)
	} else {
		m.name, m.mayFail, m.revert = m.name+", unasked", true, true
	}
	return allowed
}

// begin starts a move from the last program, without the settings that were for that update alone.
func (u *user) begin(name string) move {
	m := move{name: name, program: slices.Clone(u.program), command: []string{"up"}}
	for i := range m.program {
		m.program[i].script, m.program[i].after = "", ""
	}
	if u.chance(2) {
		m.command = append(m.command, "--continue-on-error")
	}
	if u.chance(2) {
		m.command = append(m.command, "--skip-preview")
	}
	return m
}

func (u *user) newChart() chart {
	name := u.fresh("chart")
	c := chart{name: name, release: name, named: u.chance(3), atomic: u.chance(2), hooks: u.chance(4)}
	if !u.chance(3) {
		c.data = []string{u.freshData()}
	}
	return c
}

func (u *user) install() move {
	m := u.begin("install")
	for len(m.program) < 2 || len(m.program) == len(u.program) {
		m.program = append(m.program, u.newChart())
	}
	return m
}

// destroy names the spared Chart, if there is one, in a way that the engine doesn't apply to its Release.
func (u *user) destroy(spared string) move {
	m := move{name: "destroy", program: u.program, command: []string{"destroy"}}
	for _, c := range u.program {
		if c.name != spared {
			giveUp(u.destroyed, c)
		}
	}
	if spared != "" {
		m.name, m.command, m.mayFail = "exclude", []string{"destroy", "--continue-on-error", "--exclude", "**:Chart::" + spared}, true
	}
	return m
}

// next chooses a move. The Chart that it is about comes last in its program.
func (u *user) next() move {
	if len(u.program) < 2 {
		return u.troubled(u.install())
	}
	m := u.begin("")
	u.random.Shuffle(len(m.program), func(i, j int) { m.program[i], m.program[j] = m.program[j], m.program[i] })
	c, other := &m.program[len(m.program)-1], &m.program[0]
	kinds := []string{
		"install", "add", "drop", "adopt", "move", "rename", "alias", "provider", "new name", "remove", "cluster", "switch", "exclude", "destroy",
	}
	if m.name = kinds[u.random.IntN(len(kinds))]; m.name == "move" && c.place() != other.place() {
		m.name = "add"
	}
	switch m.name {
	case "install":
		return u.troubled(u.install())
	case "destroy":
		return u.destroy("")
	case "exclude":
		return u.destroy(c.name)
	case "remove":
		u.risk(&m, *c)
		m.program = m.program[:len(m.program)-1]
		return m
	case "add":
		c.data = append(slices.Clip(c.data), u.freshData())
	case "drop":
		dropped := chart{data: c.data}
		if c.data = nil; !u.risk(&m, dropped) {
			return m
		}
	case "adopt":
		m.loose = u.fresh("loose")
		c.data, c.take = append(slices.Clip(c.data), m.loose), true
	case "move":
		u.moveData(&m, other, c)
	case "rename":
		u.rename(&m, c)
		return m
	case "alias":
		c.alias, c.name = c.name, u.fresh("chart")
		return m
	case "provider":
		c.provider = u.fresh("provider")
	case "new name":
		allowed := u.risk(&m, *c)
		if c.release, c.named = u.fresh("release"), true; !allowed {
			return m
		}
	case "cluster":
		u.risk(&m, *c)
		c.cluster = map[string]string{first: second, second: first}[c.place()]
		return m
	case "switch":
		m.command = append(m.command, "--replace", "**Release::"+c.name)
		m.switched, m.mayFail, m.revert = true, true, true
		return m
	}
	return u.troubled(m)
}

func (u *user) moveData(m *move, from, to *chart) {
	to.data, from.data, to.take = slices.Concat(to.data, from.data), nil, true
	// Until it has succeeded, the order of the two must stay.
	m.insist = true
	switch m.mayFail = true; u.random.IntN(3) {
	case 0:
		to.after = from.name
	case 1:
		from.after, m.mayFail = to.name, false
	}
}

// rename forgets the alias, and perhaps changes more.
func (u *user) rename(m *move, c *chart) {
	c.name, c.alias, c.take, c.tick = u.fresh("chart"), "", false, u.count
	if !c.named {
		c.release = c.name
		// The user will think better of it.
		u.allowed[c.release+"-data"] = true
	}
	if u.chance(2) {
		c.provider = u.fresh("provider")
	}
	m.mayFail, m.revert = true, true
}

// troubled sometimes makes the move's Chart fail, or has the provider killed during its update.
func (u *user) troubled(m move) move {
	c := &m.program[len(m.program)-1]
	u.count++
	switch c.tick = u.count; u.random.IntN(5) {
	case 0, 1:
		m.name, c.script, m.mayFail = m.name+", failing", "fail", true
	case 2:
		m.name, c.script, m.killed = m.name+", killed", "held", true
	}
	return m
}

// settle makes the move's program the user's, but for Charts whose failed install has left nothing.
func (u *user) settle(m move, state stack.State) {
	u.program = slices.DeleteFunc(slices.Clone(m.program), func(c chart) bool { return state.Find(stack.ReleaseType, c.name) == nil })
}

func (u *user) revert() move { return u.begin("revert") }

// again is the move of data without what made it fail, in the order that a refusal asks for.
func (m move) again() move {
	program := slices.Clone(m.program)
	from, to := &program[0], &program[len(program)-1]
	from.after, to.after, to.script = to.name, "", ""
	return move{name: m.name + ", again", program: program, command: m.command}
}
