package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

var errDamaged = errors.New("the fetched copy of the repository is damaged: try again")

// catFile is a running `git cat-file`, which answers for one object after another.
type catFile struct {
	process   *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

// object is what cat-file says before an object's content.
type object struct {
	id   string
	size int64
}

func startCatFile(ctx context.Context, folder, mode string) (_ *catFile, err error) {
	c := &catFile{process: exec.CommandContext(ctx, "git", "--git-dir="+folder, "cat-file", mode)}
	c.process.Env = newEnvironment(os.Environ()).list()
	if c.questions, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.answers = bufio.NewReader(answers)
	if err = c.process.Start(); errors.Is(err, exec.ErrNotFound) {
		err = errNoGit
	}
	return c, err
}

func (c *catFile) ask(name string) (object, error) {
	_, _ = fmt.Fprintln(c.questions, name) // without a question there is no answer
	line, _ := c.answers.ReadString('\n')
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return object{}, errDamaged
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	return object{fields[0], size}, err
}

// read needs the mode --batch.
func (c *catFile) read(id string) ([]byte, error) {
	found, err := c.ask(id)
	if err != nil {
		return nil, err
	}
	data := make([]byte, found.size+1)
	if _, err := io.ReadFull(c.answers, data); err != nil {
		return nil, errDamaged
	}
	return data[:found.size], nil
}

func (c *catFile) close() {
	_ = c.questions.Close()
	_ = c.process.Process.Kill()
	_ = c.process.Wait()
}
