// Command generate writes schema.json, the SDKs and the reference page from the provider's schema.
// Run it through `make generate`, or `make check-generated` to compare without writing.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func main() {
	version := flag.String("version", "", "the version of the plugin and the SDKs")
	flag.StringVar(&spec.DownloadURL, "download-url", spec.DownloadURL, "where Pulumi gets the plugin from")
	out := flag.String("out", ".", "the folder to write into")
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale")
	flag.Parse()
	licence, err := os.ReadFile(licenceFile)
	if err == nil {
		err = run(*out, *version, licence, *check)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(root, version string, licence []byte, check bool) error {
	if version == "" {
		return errors.New("-version is required")
	}
	want, err := generate(version, licence)
	if err != nil {
		return err
	}
	stale, err := want.stale(root)
	if err != nil {
		return err
	}
	if check && len(stale) > 0 {
		return fmt.Errorf("these files are stale; run `make generate`:\n  %s", strings.Join(stale, "\n  "))
	}
	return want.update(root, stale)
}
