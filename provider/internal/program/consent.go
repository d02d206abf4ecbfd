package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// stackDataSettings reads the settings about data from the stack's present config, which the engine gives every instance
// as JSON. Configure is given only what the last update stored, in a destroy and when the last Chart leaves.
func stackDataSettings(stackConfig string) (spec.DataSettings, error) {
	var texts map[string]string
	if err := json.Unmarshal([]byte(stackConfig), &texts); err != nil {
		return spec.DataSettings{}, errors.New("the stack's config, as the engine passed it in PULUMI_CONFIG, can't be read")
	}
	var properties property.Map
	for _, f := range new(spec.DataSettings).Fields() {
		if text, set := texts[f.Name]; set {
			properties = properties.Set(f.Name, property.New(text))
		}
	}
	config, failures := decodeConfig(properties)
	return config.Data, asError(failures)
}

// withStackSettings returns the settings that count for a provider. Those of an explicit provider add to the stack's.
func withStackSettings(own, stack spec.DataSettings, isDefault bool) spec.DataSettings {
	if !isDefault {
		return spec.DataSettings{Protect: cmp.Or(own.Protect, stack.Protect), AllowLoss: slices.Concat(own.AllowLoss, stack.AllowLoss)}
	}
	// What is stored may protect, as on a machine that lacks the stack's config, but never allows.
	if stack.Protect == nil && own.Protect != nil && *own.Protect {
		stack.Protect = own.Protect
	}
	return stack
}

// consent says which data a release may lose. protectData is the resource's own, and may be nil.
func (h *provider) consent(protectData *bool) plan.Consent {
	return plan.ConsentOf(cmp.Or(protectData, h.config.Data.Protect), h.config.Data.AllowLoss, cliFlags().Destroys)
}

// consent is that for the resource's own release. A preview gives an unknown protectData the benefit of the doubt.
func (r *resourceCall) consent() plan.Consent {
	if r.in.unknown(&r.in.ProtectData) {
		return plan.Consent{All: true}
	}
	return r.h.consent(r.in.ProtectData)
}

// refusals holds the permissions that this process has found missing.
type refusals struct {
	mu      sync.Mutex
	missing []plan.Permission
}

// withRemedy adds to a refusal to delete data the command that allows it. That replaces the stack's list, so it has what
// the list has, and what other releases were refused for.
func (h *provider) withRemedy(ctx context.Context, err error) error {
	loss, refused := errors.AsType[*plan.LossError](err)
	if !refused {
		return err
	}
	if cliFlags().Destroys {
		return fmt.Errorf("%w\nprotectData is set. If a Chart or its provider sets it, take it off there and run `pulumi up`. If the stack does, run:\n  %s",
			err, configCommand("protectData", "false"))
	}
	h.refusals.mu.Lock()
	defer h.refusals.mu.Unlock()
	for _, key := range loss.Unnamed() {
		h.refusals.missing = append(h.refusals.missing, printablePermission(ctx, key))
	}
	all := slices.Concat(h.stackData.AllowLoss, h.refusals.missing)
	slices.Sort(all)
	list, _ := json.Marshal(slices.Compact(all)) // Strings always encode.
	otherwise := "To move it to another Chart, set takeOwnership on that, and make this one depend on it."
	if loss.Operation == plan.Uninstall {
		otherwise = "If you renamed the Chart, remove what it has installed since with `pulumi destroy --target '**Chart**::NEW'`, and add its old name to `aliases`."
	}
	return fmt.Errorf("%w\n%s\nIf the data is meant to go, allow that:\n  %s", err, otherwise, configCommand("allowDataLoss", string(list)))
}

// printablePermission has a * for a name that is made from a secret.
func printablePermission(ctx context.Context, key object.Key) plan.Permission {
	for _, part := range []*string{&key.Namespace, &key.Name} {
		if log.Secrets(ctx).CleanName(*part) != *part {
			*part = "*"
		}
	}
	return plan.PermissionFor(key)
}

// plainWord matches what a shell takes as it is.
var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// configCommand sets a key of the stack that this run is about.
func configCommand(key, value string) string {
	words := slices.Concat([]string{"pulumi", "config", "set"}, cliFlags().Stack, []string{spec.Package + ":" + key, value})
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
