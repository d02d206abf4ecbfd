package main

import (
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

// A feature is something that helmchain does, with a scenario of any size in which it is most of the work.
type feature struct {
	name string
	// usual is the smaller size, in units.
	usual int
	unit  string
	// steps are those that are timed.
	steps    []string
	scenario func(size int) scenario
	// proof is in the output of its steps, of a preview with --diff or in the report's summary only if the feature was at work.
	proof string
}

const reportDir = "inputs/report"

var features = []feature{
	{"manifests", 100, "objects", []string{preview}, manifests, "part-0"},
	{"kustomize", 100, "objects", []string{preview}, overlay, "prod-part-0"},
	{"patches", 200, "patches", []string{preview}, patchForEach, ""},
	{"post-renderer", 100, "objects", []string{preview}, postRendered, "edited-0"},
	{"exports", 20, "exports", []string{up, unchanged}, exportOfEach, ""},
	{"refresh", 50, "objects", []string{refresh}, chartOf, ""},
	{"report", 100, "objects", []string{preview}, configured("reportDir", reportDir), "<!-- run "},
	{"policyObjects", 100, "objects", []string{preview}, configured("policyObjects", true), "renderedObjects"},
	{"recheck", 50, "objects", []string{unchanged}, configured("recheck", true), "recheck: "},
	{"values", 100, "values", []string{preview}, misspeltValues, "did you mean"},
	{"git", 50, "objects", []string{preview}, chartInGit, "commit "},
	// This one is last, since its package stays in the project.
	{"typed", 100, "keys", []string{generate, preview}, typedChart, ""},
}

func featureNames() (names []string) {
	for _, f := range features {
		names = append(names, f.name)
	}
	return names
}

// manifests has half of its objects in files, and half in the program.
func manifests(size int) scenario {
	s := scenario{class: "Manifests", files: map[string]string{}}
	var paths []string
	var objects []fields
	for i := range size / 2 {
		s.files[part(i)+".yaml"] = objectAt(i)
		paths = append(paths, "inputs/"+part(i)+".yaml")
		objects = append(objects, parsed(objectAt(size/2+i)))
	}
	s.inputs = fields{"files": paths, "objects": objects}
	return s
}

// overlay renames and labels the objects of some bases, and gives them another image.
func overlay(size int) scenario {
	s := scenario{class: "Manifests", inputs: fields{"kustomize": "inputs/prod"}, files: map[string]string{}}
	var bases []string
	for i, text := range objectFiles(size) {
		s.files[part(i)+"/objects.yaml"] = text
		s.files[part(i)+"/kustomization.yaml"] = "resources: [objects.yaml]"
		bases = append(bases, "../"+part(i))
	}
	s.files["prod/kustomization.yaml"] = "namePrefix: prod-\nlabels: [{pairs: {stage: prod}}]\n" +
		"images: [{name: example.invalid/app, newTag: v2}]\nresources: [" + strings.Join(bases, ", ") + "]"
	return s
}

func patchForEach(size int) scenario {
	var patches []fields
	for i := range size {
		patches = append(patches, fields{"target": fields{"name": part(i)}, "patch": fmt.Sprintf("metadata: {annotations: {number: '%d'}}", i)})
	}
	return chartOf(size).with("patches", patches)
}

func postRendered(size int) scenario {
	return chartOf(size).with("postRenderer", fields{"command": "sed", "args": []string{"s/part-/edited-/"}})
}

func exportOfEach(size int) scenario {
	exports := fields{}
	for i := range size {
		exports[part(i)] = fields{"kind": parsed(objectAt(i))["kind"], "name": part(i), "jsonPath": ".metadata.uid"}
	}
	return chartOf(size).with("exports", exports)
}

func configured(key string, value any) func(int) scenario {
	return func(size int) scenario {
		s := chartOf(size)
		s.config = fields{"helmchain:" + key: fields{"value": value}}
		return s
	}
}

// misspeltValues sets each key of a chart, and misspells one in ten.
func misspeltValues(size int) scenario {
	values := fields{}
	for i := range size / len(settings) {
		section := fields{"replcas": 2}
		for _, key := range settings[1:] {
			section[key] = "given"
		}
		values[fmt.Sprint("section", i)] = section
	}
	return chartWithKeys(size).with("values", values)
}

func chartInGit(size int) scenario {
	s := chartOf(size)
	s.inGit = true
	return s
}

func typedChart(size int) scenario {
	return scenario{class: typedClass, inputs: fields{}, files: chartWithKeys(size).files}
}

// settings are the keys in each section of the values of chartWithKeys.
var settings = []string{"replicas", "image", "tag", "port", "host", "logLevel", "timeout", "schedule", "region", "storageClass"}

// chartWithKeys has a template for each section of its values.
func chartWithKeys(size int) scenario {
	s := chartOf(0)
	var defaults strings.Builder
	for i := range size / len(settings) {
		var data []string
		fmt.Fprintf(&defaults, "section%d:\n", i)
		for _, key := range settings {
			fmt.Fprintf(&defaults, "  # -- The %s of this section.\n  %[1]s: usual\n", key)
			data = append(data, fmt.Sprintf("%s: {{ quote .Values.section%d.%[1]s }} ", key, i))
		}
		s.files["chart/templates/"+part(i)+".yaml"] = e2e.ConfigMap(part(i), "{"+strings.Join(data, ", ")+"}")
	}
	s.files["chart/values.yaml"] = defaults.String()
	return s
}
