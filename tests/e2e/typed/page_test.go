package typed

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestTypedChartsPageWorksWithCertManager(t *testing.T) {
	p := newProject(t, python)
	archive := p.repository.Put("chart.tgz", []byte(read(t, tools.Charts(t), "cert-manager-v1.21.1.tgz")))
	p.repository.Put("index.yaml", []byte("{apiVersion: v1, entries: {cert-manager: [{name: cert-manager, version: v1.21.1, urls: ['"+archive+"']}]}}"))

	page := read(t, inCheckout(t, "docs", "typed.md"))
	arguments := regexp.MustCompile(`--extension "(.*)"`).FindStringSubmatch(page)[1]
	p.Must("package", "add", "helmchain", "--extension", regexp.MustCompile(`https://\S+`).ReplaceAllString(arguments, p.repository.URL))
	blocks := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(page, -1)
	var program strings.Builder
	for _, block := range blocks {
		program.WriteString(block[1])
	}
	p.Write(p.file, program.String())
	p.compiles()
	p.edit(edit{"replica_count", "replicas"})
	p.failsToCompile()

	p.Write(p.file, blocks[0][1])
	output := p.Preview("--diff")
	assert.Contains(t, output, "+ Deployment cert-manager/cm-cert-manager")
	assert.Regexp(t, `\+ CustomResourceDefinition .*certificates.cert-manager.io`, output)
}
