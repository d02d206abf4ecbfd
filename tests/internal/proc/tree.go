package proc

import "os"

// Descendant is a process that a child started, directly or not.
type Descendant struct {
	*os.Process
	Program string // the executable's name
}

type entry struct{ pid, parent int }

// Descendants returns the processes below p. On Linux each handle stays tied to its process, even if the ID is reused.
func (p *Process) Descendants() ([]Descendant, error) {
	table, err := processTable()
	if err != nil || p.Exited() {
		return nil, err
	}
	children := map[int][]int{}
	for _, e := range table {
		children[e.parent] = append(children[e.parent], e.pid)
	}
	var found []Descendant
	for queue := children[p.Pid]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		if process, err := os.FindProcess(queue[0]); err == nil {
			found = append(found, Descendant{process, programOf(queue[0])})
		}
	}
	return found, nil
}
