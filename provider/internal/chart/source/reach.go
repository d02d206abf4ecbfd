package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/git"
)

// What came from elsewhere can't name the local disk. That holds for a chart's dependencies and for an index's entries.
// Helm follows only those of the folder that it is run in, so the user's own folders are the only charts that may.

// networkSchemes never lead to the disk. Another plugin's may, whatever follows it: helm-secrets reads secrets://folder/file.
var networkSchemes = []string{"https", "http", "oci", "s3", "gs"}

// refuseFromElsewhere says why a chart or an index from elsewhere may not name an address. It may use another plugin
// only if the user does: for a saved repository, or for one of the sources that led to it.
func (l locator) refuseFromElsewhere(address string, sources ...string) error {
	if namesDisk(address) {
		return errors.New("can't name the local disk")
	}
	saved, _ := l.repositories() // an address works without Helm's settings
	for _, known := range saved {
		sources = append(sources, known.URL)
	}
	scheme := schemeOf(address)
	isChosen := slices.ContainsFunc(sources, func(source string) bool { return schemeOf(source) == scheme })
	if isNetwork := slices.Contains(networkSchemes, scheme) || git.IsAddress(address); scheme == "" || isNetwork || isChosen {
		return nil
	}
	return fmt.Errorf("can't choose the plugin for %s://, which may read the local disk, unless `helm repo add` has saved such a repository", scheme)
}

// schemeOf is empty for a text that is no address, from which nothing will be read.
func schemeOf(text string) string {
	address, err := url.Parse(text)
	if err != nil {
		return ""
	}
	return address.Scheme
}

// namesDisk reports an address that leads to this machine's files: one whose scheme says so, as file:// and
// git+file:// do, or one for a plugin that has a path where a host would be.
func namesDisk(text string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(text), ":")
	if slices.Contains(strings.Split(scheme, "+"), "file") {
		return true
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme == "" {
		return false // It is no address, and nothing will be read.
	}
	return address.Host == "" || strings.ContainsAny(address.Host[:1], ".~") || strings.HasSuffix(address.Host, ":")
}

// repositoryOf returns a dependency's repository, or the address that its alias stands for.
func (l locator) repositoryOf(dependency *engine.Dependency) string {
	if alias, ok := aliasIn(dependency.Repository); ok {
		known, _ := l.repositoryNamed(alias) // Locating the dependency reports an unknown one.
		return known.URL
	}
	return dependency.Repository
}

// isOwn reports a folder that the user named, or that such a folder names with file://. What charts/ holds is not one:
// it is usually a copy of someone else's chart.
func (p parent) isOwn() bool { return p.folder.isOnDisk() && p.folder.isFolder() && p.heldBy == "" }

// mayRead reports whether a sub-chart's file:// may lead to a place. A copy must stay in the folder that holds it.
// Links need no care, since Helm follows all that are in that folder.
func (p parent) mayRead(target place) bool {
	if p.isOwn() || !target.isOnDisk() {
		return true
	}
	holder, holderErr := filepath.Abs(p.heldBy)
	path, pathErr := filepath.Abs(target.path)
	inside, err := filepath.Rel(holder, path)
	return cmp.Or(holderErr, pathErr, err) == nil && filepath.IsLocal(inside)
}
