package input

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
)

// readPromise reads providesApis and providesCrds.
func readPromise(in *Inputs) (draft.Promise, error) {
	crds, unknown, err := in.files.crds("providesCrds", in.ProvidesCRDs)
	return draft.Promise{CRDs: crds, APIs: in.ProvidesAPIs, Unknown: unknown || in.Unknown("providesApis")}, err
}

// readExpected gives expectedApis and expectedCrds as a dependency.
func readExpected(in *Inputs) (*dependency.Link, error) {
	crds, unknown, err := in.files.crds("expectedCrds", in.ExpectedCRDs)
	l := &dependency.Link{
		Model: model.FromCRDs("expectedApis and expectedCrds", crds), Declared: true,
		Unknown: unknown || in.Unknown("expectedApis"), Awaited: append(model.APINames(crds), in.ExpectedAPIs...),
	}
	l.Model.APIs = in.ExpectedAPIs
	l.Model.Expected = true
	l.Model.UnknownAPIs = l.Unknown
	summaries, _ := draft.Provides(crds, nil)
	if len(l.Awaited) > 0 {
		l.Brings(summaries, in.ExpectedAPIs)
	}
	return l, err
}

// crds reads a list of CRD files, and reports whether some of it is unknown.
func (f Files) crds(input string, list property.Value) (crds []object.Object, unknown bool, err error) {
	unknown, err = f.each(input, list, func(_ int, file values.File, _ bool) error {
		text, err := textfile.Decode(file.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		objects, err := object.Parse(object.Split(file.Name, string(text)))
		found := object.OfKind(objects, object.CRD)
		if err == nil && len(found) == 0 {
			return fmt.Errorf("%s holds no CustomResourceDefinition", file.Name)
		}
		crds = append(crds, found...)
		return err
	})
	return crds, unknown, err
}
