package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/typed"
)

// Parameterize adds a typed chart: from the arguments of `pulumi package add`, or in a run from what its SDK carries.
// The second needs no chart, so a preview or a destroy doesn't wait for one here.
func (s *server) Parameterize(ctx context.Context, request *rpc.ParameterizeRequest) (*rpc.ParameterizeResponse, error) {
	if sdk := request.GetValue(); sdk != nil {
		return &rpc.ParameterizeResponse{Name: sdk.GetName(), Version: sdk.GetVersion()}, s.charts.Typed.Add(sdk.GetName(), sdk.GetValue())
	}
	if err := enterProgramFolder(); err != nil {
		return nil, err
	}
	generated, err := s.generator(ctx).FromArguments(ctx, request.GetArgs().GetArgs())
	if err != nil {
		return nil, errors.New(printable(ctx, err.Error()))
	}
	s.generated.Store(generated.Name, generated)
	return &rpc.ParameterizeResponse{Name: generated.Name, Version: generated.Version}, nil
}

// GetSchema describes helmchain, or a typed chart that Parameterize has added.
func (s *server) GetSchema(ctx context.Context, request *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	described, err := s.schemaOf(ctx, request.GetSubpackageName(), request.GetSubpackageVersion())
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(described)
	return &rpc.GetSchemaResponse{Schema: string(text)}, err
}

func (s *server) schemaOf(ctx context.Context, name, version string) (any, error) {
	if name == "" {
		return spec.Schema(Version), nil
	}
	if generated, ok := s.generated.Load(name); ok {
		return generated, nil
	}
	parameter, ok := s.charts.Typed.Find(name)
	if !ok {
		return nil, fmt.Errorf("%s is not a typed chart of this provider", name)
	}
	if err := enterProgramFolder(); err != nil {
		return nil, err
	}
	return s.generator(ctx).FromParameter(ctx, name, version, parameter)
}

func (s *server) generator(ctx context.Context) typed.Generator {
	warn := func(message string) { _ = s.charts.Warn(ctx, "", printable(ctx, message)) } // The package is no worse for a lost warning.
	return typed.Generator{Files: s.charts.Run.Files, Base: spec.Schema(Version), Warn: warn}
}

// enterProgramFolder makes a relative path mean what it will mean in a run. The package commands start the plugin elsewhere.
func enterProgramFolder() error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	path, err := workspace.DetectProjectPathFrom(here)
	if errors.Is(err, workspace.ErrProjectNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	project, err := workspace.LoadProject(path)
	if err != nil {
		return err
	}
	folder := filepath.Join(filepath.Dir(path), project.Main)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	return os.Chdir(folder)
}
