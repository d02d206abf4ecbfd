package tools

import "strings"

// Tool names a program.
type Tool string

// The programs that the tests and linters run.
const (
	Etcd              Tool = "etcd"
	APIServer         Tool = "kube-apiserver"
	ControllerManager Tool = "kube-controller-manager"
	Scheduler         Tool = "kube-scheduler"
	Kwok              Tool = "kwok"
	Pulumi            Tool = "pulumi"
	YAMLHost          Tool = "pulumi-language-yaml"
	Helm3             Tool = "helm3"
	Helm4             Tool = "helm4"
	Helmfile          Tool = "helmfile"
	Peer              Tool = "pulumi-resource-kubernetes"
	GolangciLint      Tool = "golangci-lint"
	Actionlint        Tool = "actionlint"
	Flagger           Tool = "flagger"
	CloudNativePG     Tool = "cloudnative-pg"
)

// PeerVersion is the version that the Peer reports. It is built from an untagged commit that follows this release.
const PeerVersion = "4.24.1"

// ForTests lists the programs that `make test` needs.
func ForTests() []Tool {
	needed := []Tool{Etcd, APIServer, ControllerManager, Scheduler, Kwok, Pulumi, YAMLHost, Helm3, Helm4, Peer}
	for _, commit := range Releases {
		needed = append(needed, Released(commit))
	}
	return needed
}

// A recipe says how to recognise a suitable copy of a program, and how to build one.
type recipe struct {
	program     string // the executable's name, if not the tool's
	versionArg  string // makes the program print its version; without one, PATH is not searched
	oldest      string // the oldest suitable version; another major version never suits
	conda       string // the package on conda-forge of a program that no module here builds
	folder      string // the module under tests/tools
	module      string // the requirement in it that pins the program
	pkg         string // the main package
	stamp       func(version string) []string
	embedded    string // a file of the pinned module that the main package embeds
	coldMinutes int    // on two cores, with an empty build cache
}

var catalog = map[Tool]recipe{
	// etcd 3.4 breaks client-go's streaming watches.
	Etcd: {
		versionArg: "--version", oldest: "3.6.0", coldMinutes: 1,
		folder: "kube", module: "go.etcd.io/etcd/server/v3", pkg: "go.etcd.io/etcd/server/v3",
	},
	APIServer:         kubernetes(APIServer, 5),
	ControllerManager: kubernetes(ControllerManager, 2),
	Scheduler:         kubernetes(Scheduler, 1),
	Kwok: {
		versionArg: "--version", oldest: "0.8.0", coldMinutes: 2,
		folder: "kwok", module: "sigs.k8s.io/kwok", pkg: "sigs.k8s.io/kwok/cmd/kwok",
	},
	Pulumi: {
		versionArg: "version", oldest: "3.277.0", coldMinutes: 6,
		folder: "pulumi", module: "github.com/pulumi/pulumi/pkg/v3", pkg: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
		stamp: versionIn("github.com/pulumi/pulumi/sdk/v3/go/common/version.Version"),
	},
	YAMLHost: {
		coldMinutes: 2,
		folder:      "yaml", module: "github.com/pulumi/pulumi-yaml",
		pkg:   "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml",
		stamp: versionIn("github.com/pulumi/pulumi-yaml/pkg/version.Version"),
	},
	Helm3: helm("3", "3.18.0"),
	// Earlier versions leave other white space between documents than the engine that the plugin links.
	Helm4:    helm("4", "4.3.3"),
	Helmfile: {versionArg: "--version", oldest: "1.5.0", conda: "helmfile=1.5"},
	Peer: {
		coldMinutes: 6,
		folder:      "peer", module: "github.com/pulumi/pulumi-kubernetes/provider/v4", pkg: ".",
		embedded: "cmd/pulumi-resource-kubernetes/schema.json",
		stamp: func(string) []string {
			return []string{"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version=" + PeerVersion}
		},
	},
	GolangciLint: {
		versionArg: "version", oldest: "2.12.0", coldMinutes: 3,
		folder: "golangci-lint", module: "github.com/golangci/golangci-lint/v2",
		pkg: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint",
	},
	Actionlint: {
		versionArg: "-version", oldest: "1.7.0", coldMinutes: 1,
		folder: "actionlint", module: "github.com/rhysd/actionlint", pkg: "github.com/rhysd/actionlint/cmd/actionlint",
	},
	Flagger: {
		coldMinutes: 2,
		folder:      "flagger", module: "github.com/fluxcd/flagger", pkg: "github.com/fluxcd/flagger/cmd/flagger",
	},
	CloudNativePG: {
		coldMinutes: 2,
		folder:      "cloudnative-pg", module: "github.com/cloudnative-pg/cloudnative-pg",
		pkg: "github.com/cloudnative-pg/cloudnative-pg/cmd/manager",
	},
}

func kubernetes(tool Tool, coldMinutes int) recipe {
	return recipe{
		versionArg: "--version", oldest: "1.37.0", coldMinutes: coldMinutes,
		folder: "kube", module: kubernetesModule, pkg: kubernetesModule + "/cmd/" + string(tool),
		stamp: func(version string) []string {
			const prefix = "k8s.io/component-base/version."
			parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
			return []string{prefix + "gitVersion=" + version, prefix + "gitMajor=" + parts[0], prefix + "gitMinor=" + parts[1]}
		},
	}
}

func helm(major, oldest string) recipe {
	module := "helm.sh/helm/v" + major
	return recipe{
		program: "helm", versionArg: "version", oldest: oldest, coldMinutes: 3,
		folder: "helm" + major, module: module, pkg: module + "/cmd/helm",
		stamp: versionIn(module + "/internal/version.version"),
	}
}

func versionIn(variable string) func(string) []string {
	return func(version string) []string { return []string{variable + "=" + version} }
}
