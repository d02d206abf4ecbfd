package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/cli"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// consent is what the settings say about the loss of data.
type consent struct {
	// effective is made from the stack's settings and from those of an explicit provider.
	effective, ofStack, explicit spec.DataSettings
	flags                        cli.Flags

	mu sync.Mutex
	// missing holds the permissions that this process has found missing.
	missing []plan.Permission
}

func (c *consent) configure(own spec.DataSettings, ofStack *spec.DataSettings, isDefault bool, flags cli.Flags) {
	switch {
	case ofStack != nil:
		c.ofStack = *ofStack
	case isDefault:
		// That is all there is for a plugin which was started by hand.
		c.ofStack = own
	}
	if !isDefault {
		c.explicit = own
	}
	c.effective = withStackSettings(own, c.ofStack, isDefault)
	c.flags = flags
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

// of says which data a release may lose. protectData is the resource's own, and may be nil.
func (c *consent) of(protectData *bool) plan.Consent {
	return plan.ConsentOf(cmp.Or(protectData, c.effective.Protect), c.effective.AllowLoss, c.flags.Destroys)
}

// ofRemoved is of for a Release that has left the program, whose provider may be another.
func (c *consent) ofRemoved(terms RemovalTerms) plan.Consent {
	return plan.ConsentOf(cmp.Or(terms.ProtectData, c.ofStack.Protect), slices.Concat(terms.AllowDataLoss, c.ofStack.AllowLoss), c.flags.Destroys)
}

// withRemedy adds to a refusal to delete data the command that allows it. That replaces the stack's list, so it has what
// the list has, and what other releases were refused for.
func (c *consent) withRemedy(ctx context.Context, err error) error {
	loss, refused := errors.AsType[*plan.LossError](err)
	if !refused {
		return err
	}
	if c.flags.Destroys {
		return fmt.Errorf("%w\nprotectData is set. If a Chart or its provider sets it, take it off there and run `pulumi up`. If the stack does, run:\n  %s",
			err, c.flags.ConfigCommand("protectData", "false"))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range loss.Unnamed() {
		c.missing = append(c.missing, printablePermission(ctx, key))
	}
	all := slices.Concat(c.ofStack.AllowLoss, c.missing)
	slices.Sort(all)
	list, _ := json.Marshal(slices.Compact(all)) // Strings always encode.
	otherwise := "To move it to another Chart, set takeOwnership on that, and make this one depend on it."
	if loss.Operation == plan.Uninstall {
		otherwise = "If you renamed the Chart, remove what it has installed since with `pulumi destroy --target '**Chart**::NEW'`, and add its old name to `aliases`."
	}
	return fmt.Errorf("%w\n%s\nIf the data is meant to go, allow that:\n  %s", err, otherwise, c.flags.ConfigCommand("allowDataLoss", string(list)))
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
