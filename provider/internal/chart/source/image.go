package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/distribution/reference"
	oras "oras.land/oras-go/v2/registry"
	orasremote "oras.land/oras-go/v2/registry/remote"
)

// imageTimeout bounds all the requests about one image. None is repeated, since a preview can do without the answer.
const imageTimeout = 10 * time.Second

// The definite answers about an image.
var (
	ErrNoSuchImage  = errors.New("its repository has no such tag or digest")
	ErrBadImageName = errors.New("it is not a valid name for an image")
)

// FindImage asks a container image's registry for it, once. An error other than the two above leaves open whether it exists.
// The chart's credentials are used if it comes from the same registry, and otherwise the saved login for the image's host.
func (f *Fetcher) FindImage(ctx context.Context, image string, chart Spec) error {
	name, err := parseImage(image)
	if err != nil {
		return err
	}
	at := f.locator.locateImage(name, chart)
	_, err = f.images.Try(ctx, keyOf(at), func() (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, f.imageTimeout)
		defer cancel()
		err := f.findImage(ctx, at)
		// Like Docker and containerd, do without TLS for a registry on loopback that has none.
		if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(name.Host()) {
			err = f.findImage(ctx, ociAt(name, true, access{}))
		}
		if err != nil && ctx.Err() != nil {
			return struct{}{}, fmt.Errorf("%s did not answer in %s", name.Registry, f.imageTimeout)
		}
		return struct{}{}, imageAnswer(name.Registry, err)
	})
	return err
}

// parseImage reads a name as a kubelet does: Docker Hub and `latest` are the defaults, and a digest wins over a tag.
func parseImage(image string) (oras.Reference, error) {
	named, err := reference.ParseDockerRef(image)
	if err != nil {
		return oras.Reference{}, ErrBadImageName
	}
	name := oras.Reference{Registry: reference.Domain(named), Repository: reference.Path(named)}
	switch exact := named.(type) {
	case reference.Digested:
		name.Reference = exact.Digest().String()
	case reference.Tagged:
		name.Reference = exact.Tag()
	}
	return name, nil
}

// locateImage decides how to reach an image's registry.
func (l locator) locateImage(name oras.Reference, chart Spec) ociChart {
	from, _ := l.locate(chart) // Without a location, there are no credentials to share.
	if own, isOCI := from.remote.(ociChart); isOCI {
		if at := ociAt(name, own.plainHTTP, own.access); at.origin() == own.origin() {
			return at
		}
	}
	return ociAt(name, false, access{ca: chart.CA})
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// findImage takes a 404 for definite only from a repository that shows its tags, since registries answer the same for one
// that the credentials may not see. It asks with HEAD, which doesn't count against Docker Hub's limit on pulls.
func (f *Fetcher) findImage(ctx context.Context, at ociChart) error {
	host, err := f.registry(ctx, at)
	if err != nil {
		return err
	}
	repository := &orasremote.Repository{Client: host.client, Reference: at.reference, PlainHTTP: at.plainHTTP, TagListPageSize: 1}
	_, err = repository.Resolve(ctx, at.reference.Reference)
	if hasStatus(plain(err), http.StatusNotFound) && showsTags(ctx, repository) {
		return ErrNoSuchImage
	}
	return err
}

func showsTags(ctx context.Context, repository *orasremote.Repository) (shows bool) {
	_ = repository.Tags(ctx, "", func(tags []string) error {
		shows = len(tags) > 0
		return errors.New("the first page is enough")
	})
	return shows
}

// imageAnswer words a failure without the advice that is for charts, and without anything that the registry has written.
func imageAnswer(host string, err error) error {
	if err == nil || errors.Is(err, ErrNoSuchImage) {
		return err
	}
	status, hasAnswered := errors.AsType[statusError](plain(err))
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isUntrusted:
		return fmt.Errorf("the certificate of %s is not trusted", host)
	case !hasAnswered:
		return fmt.Errorf("%s could not be asked", host)
	case status.code == http.StatusUnauthorized, status.code == http.StatusForbidden, status.code == http.StatusNotFound:
		return fmt.Errorf("%s shows no such repository: check the name, or log in with `helm registry login` or `docker login`", host)
	}
	return fmt.Errorf("%s answered %d %s", host, status.code, http.StatusText(status.code))
}
