package typed

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
)

// keptDoc is in the part of awkwardDoc that a generator would drop as an example in another language.
const keptDoc = "fenced: example"

const awkwardDoc = "Ends */ a comment, \"\"\" a docstring \"\"\"\" and ''' \\N{x} \\u12 \\\n" +
	"{{% examples %}}\n{{% example %}}\ngone\n{{% /example %}}\n{{% ref nothing %}} {{%\n\n" +
	"+build ignore\n\ngo:build ignore\n\napi@internal\n\x00\x1b[0m\ufeff\xff\r}\u2028}\n" +
	"```yaml\n" + keptDoc + "\n```\n<b>[link]: <\n\\"

var awkwardKeys = append(strings.Fields(`
	grafana.ini grafanaIni kube-state-metrics app.kubernetes.io/name image_tag imageTag image-tag podIP podIp UPPER_CASE
	2fa 404 _private __proto__ __self__ $ref café größe 名前 a"b a,b a\b a`+"`"+`b */
	global global_ class None from lambda self property pulumi Pulumi str builtins _builtins Optional value opts resource_name
	keys items get mro type func range urn URN id ID ElementType elementType getElementType elementTypeProp
	isSecret getIsSecret isSecretProp elem applyT applyTWithContext outputState getProvider
	toValuesOutput toValuesPtrOutputWithContext constructor toString valueOf hasOwnProperty then default new`), "", " ", "a\nb")

// awkwardValues has every kind of key, type and text that could break a generator.
func awkwardValues() *shape.Shape {
	renamed := objectOf(keyShapes{"a.b": aString, "camelCase": aString})
	keys := keyShapes{
		"documented": {Kind: shape.String, Doc: awkwardDoc},
		"service":    objectOf(keyShapes{"account": renamed}),
		"config":     mapOf(renamed),
		"host":       listOf(renamed),
		"extra":      objectOf(keyShapes{"args": renamed}),
		"random":     randomShape(rand.New(rand.NewPCG(4, 4)), 2),
	}
	for _, key := range awkwardKeys {
		keys[key] = aString
	}
	// Were types named by joining their paths, these would clash with the ones above or with the base types.
	for _, key := range strings.Fields(`serviceAccount configMap hostArray extraArgs extraArgsDict extraPtr extraInput extraOutput
		username userName patch web.ini`) {
		keys[key] = renamed
	}
	union := &shape.Shape{Kind: shape.Union, Choices: []shape.Kind{shape.Boolean, shape.Integer, shape.String}}
	level := keyShapes{
		"any": {}, "text": aString, "switch": {Kind: shape.Boolean}, "whole": {Kind: shape.Integer}, "real": {Kind: shape.Number},
		"union": union, "object": renamed,
	}
	for depth := 0; depth <= maxNesting+1; depth++ {
		deeper := keyShapes{}
		for key, of := range level {
			keys[key] = of
			deeper[key+"L"] = listOf(of)
			deeper[key+"M"] = mapOf(of)
		}
		level = deeper
	}
	return objectOf(keys)
}

// awkwardNames are names of charts. The first few stand for their kinds.
var awkwardNames = slices.Concat(
	strings.Fields(`pulumi 1.password helmchain kubernetes class go patch export-map check-values config version module
		string array record input args v2 my-test my-linux x-provider new-patch internal-x warnings sys`),
	reservedWords,
)
