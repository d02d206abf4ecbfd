package walk

import (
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
		"{{ range .Values.data }}\n---\n{{ if hasPrefix `widget` . }}\n" + e2e.Widget(group, "{{ . }}", "{}") + "{{ else }}\n" + e2e.Claim("{{ . }}") + "{{ end }}\n{{ end }}",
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
	named, hooks, atomic, take, allow     bool
}

// program is a value: changing a copy leaves the original alone, provided that lists of data are replaced whole.
type program []chart

func (p program) declarations() []string {
	var all []string
	for _, c := range p {
		// With takeOwnership, the hooks would be asked to overwrite what they find.
		hooks := c.hooks && !c.take
		inputs := fmt.Sprintf("chart: ./app, timeout: 60, atomic: %t, takeOwnership: %t, allowDestructiveReplace: %t, values: {tick: %d, hooks: %t, script: %q, data: [%s]}",
			c.atomic, c.take, c.allow, c.tick, hooks, c.script, strings.Join(c.data, ", "))
		if c.named {
			inputs += ", name: " + c.release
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
	// revert says that the user takes the change back afterwards, and insist that they try again if it fails.
	killed, mayFail, revert, insist bool
}

// user chooses moves, and remembers which data they have asked to lose.
type user struct {
	random  *rand.Rand
	program program
	givenUp map[string]bool
	count   int
}

func newUser(seed uint64) *user {
	return &user{random: rand.New(rand.NewPCG(seed, seed)), givenUp: map[string]bool{}}
}

func (u *user) chance(oneIn int) bool { return u.random.IntN(oneIn) == 0 }

func (u *user) fresh(prefix string) string {
	u.count++
	return fmt.Sprint(prefix, u.count)
}

func (u *user) freshData() string {
	if u.chance(3) {
		return u.fresh("widget")
	}
	return u.fresh("claim")
}

func (u *user) giveUp(c chart) {
	for _, name := range append([]string{c.release + "-data"}, c.data...) {
		u.givenUp[name] = true
	}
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

func (u *user) destroy() move {
	for _, c := range u.program {
		u.giveUp(c)
	}
	return move{name: "destroy", command: []string{"destroy"}}
}

// next chooses a move. The Chart that it is about comes last in its program.
func (u *user) next() move {
	if len(u.program) < 2 {
		return u.troubled(u.install())
	}
	m := u.begin("")
	u.random.Shuffle(len(m.program), func(i, j int) { m.program[i], m.program[j] = m.program[j], m.program[i] })
	c, other := &m.program[len(m.program)-1], &m.program[0]
	kinds := []string{"install", "add", "drop", "adopt", "adopt", "move", "move", "rename", "rename", "alias", "provider", "new name", "remove", "destroy"}
	switch m.name = kinds[u.random.IntN(len(kinds))]; m.name {
	case "install":
		return u.troubled(u.install())
	case "destroy":
		return u.destroy()
	case "remove":
		u.giveUp(*c)
		m.program = m.program[:len(m.program)-1]
		return m
	case "add":
		c.data = append(slices.Clip(c.data), u.freshData())
	case "drop":
		u.giveUp(chart{data: c.data})
		c.data = nil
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
		if c.allow = u.chance(2); c.allow {
			u.giveUp(*c)
		}
		c.release, c.named, m.mayFail = u.fresh("release"), true, !c.allow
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
		u.givenUp[c.release+"-data"] = true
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
	for i := range u.program {
		u.program[i].allow = false
	}
}

func (u *user) revert() move { return u.begin("revert") }

// again is the move without what made it fail.
func (m move) again() move {
	program := slices.Clone(m.program)
	program[len(program)-1].script = ""
	return move{name: m.name + ", again", program: program, command: m.command}
}
