package typed

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// reservedWords can't name the class, its file or the Go package, because a language or the generated code uses them.
// They are compared in lower case.
var reservedWords = strings.Fields(`
	provider pulumi values
	doc init internal main pulumienums pulumitypes vendor aux con nul prn
	any false mapping none notrequired optional outputs sequence true typealias typeddict typeerror typing union valueerror
	error index object promise types utilities
`)

// packageNames are what a chart's package is called in each language.
type packageNames struct {
	// Pulumi starts with the base package's name. Many charts are named like a provider that the same program uses.
	Pulumi, Python, Node string
	// Go is the import path. Pulumi names an extension's module after the package, whatever its version.
	Go    string
	Class string
}

// namePackage takes the name of a chart, or a name that it gave before.
func namePackage(chart string, base schema.PackageSpec) packageNames {
	parts := words(strings.TrimPrefix(chart, base.Name+"-"))
	if len(parts) == 0 || unicode.IsDigit(rune(parts[0][0])) {
		parts = slices.Insert(parts, 0, "chart")
	}
	name := strings.ToLower(strings.Join(parts, "-"))
	if isTaken(goName(name), base) {
		name += "-chart"
	}
	full := base.Name + "-" + name
	return packageNames{
		Pulumi: full,
		Python: strings.ReplaceAll(full, "-", "_"),
		Node:   "@" + base.Name + "/" + name,
		Go:     full + "/" + strings.ReplaceAll(name, "-", ""),
		Class:  goName(name),
	}
}

// isTaken reports whether a class, or a name that is made from it, would clash with another in its SDK.
func isTaken(class string, base schema.PackageSpec) bool {
	taken := slices.Clone(reservedWords)
	for token, of := range base.Types {
		taken = append(taken, folded(memberName(token)))
		for _, choice := range of.Enum {
			taken = append(taken, folded(fmt.Sprint(memberName(token), choice.Value)))
		}
	}
	stem := goSuffixes.ReplaceAllString(class, "")
	return token.IsKeyword(folded(class)) || slices.Contains(taken, folded(class)) || slices.Contains(taken, folded(stem))
}

func folded(name string) string { return strings.ToLower(strings.Join(words(name), "")) }

// memberName is the last part of a token.
func memberName(token string) string { return token[strings.LastIndex(token, ":")+1:] }

// packageVersion is the three numbers of a chart's version. Python's packages can't carry most of what may follow them, and
// the version that is deployed is in the parameter.
func packageVersion(chart string) string {
	version, err := semver.NewVersion(chart)
	if err != nil {
		return "0.0.0"
	}
	return fmt.Sprintf("%d.%d.%d", version.Major(), version.Minor(), version.Patch())
}
