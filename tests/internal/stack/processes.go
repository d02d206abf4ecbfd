package stack

// Processes returns the ID of the command's own process, and the IDs of those below it by the name of their program.
func (c *Command) Processes() (own int, below map[string][]int, err error) {
	descendants, err := c.process.Descendants()
	below = map[string][]int{}
	for _, descendant := range descendants {
		below[descendant.Program] = append(below[descendant.Program], descendant.Pid)
	}
	return c.process.Pid, below, err
}
