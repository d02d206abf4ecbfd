package storage

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// The labels that we put on records. Helm copies them to the revisions that it makes itself.
const (
	labelPrefix = "helmchain/"
	// OwnerLabel is a digest of the resource's URN, and StackLabel of its project and stack.
	OwnerLabel = labelPrefix + "owner"
	StackLabel = labelPrefix + "stack"
	// ProviderLabel is a digest of the provider instance's ID, which tells stacks of the same name apart.
	ProviderLabel = labelPrefix + "provider"
	// DefaultProviderLabel is a digest of a default provider's name, which holds the SDK's version.
	DefaultProviderLabel = labelPrefix + "default-provider"
	// InstanceLabel is new for each Create, so that the Delete of a replaced resource leaves the release alone.
	InstanceLabel = labelPrefix + "instance"
	// RevisionLabel differs from the record's own revision if another tool wrote it.
	RevisionLabel = labelPrefix + "revision"
	// InputsLabel is a salted digest of all that decides an update.
	InputsLabel    = labelPrefix + "inputs"
	OperationLabel = labelPrefix + "operation"
	// AdoptedLabel marks a release of which some part existed before us.
	AdoptedLabel = labelPrefix + "adopted"
	// NamesLabel is PlainNames if no object's name was made from a secret, and CRDDeleteLabel holds crdPolicy.delete.
	// They are for the preview of a destroy, which is shown no state.
	NamesLabel     = labelPrefix + "names"
	PlainNames     = "plain"
	CRDDeleteLabel = labelPrefix + "crd-delete"
	// ProtectDataLabel, for the same, holds the resource's own protectData as it was at the last update.
	ProtectDataLabel = labelPrefix + "protect-data"
	// RetainedLabel, for the same, marks a release whose resource has retainOnDelete.
	RetainedLabel = labelPrefix + "retained"
	// DestroyLabel names the destroy whose hooks the record counts.
	DestroyLabel = labelPrefix + "destroy"
	// RemovingLabel holds the record's revision once a destroy has begun to delete objects.
	RemovingLabel = labelPrefix + "removing"

	// A hook event after this prefix counts its hooks that have finished.
	progressPrefix = labelPrefix + "ran-"
	// A digest after this prefix stands for an object that was there before the revision.
	existedPrefix = labelPrefix + "existed-"
	// A digest after this prefix stands for a Secret with generated values. generatedListed says that there are no others.
	generatedPrefix = labelPrefix + "generated-"
	generatedListed = generatedPrefix + "listed"
)

// helmLabels are those that Helm puts on a record.
var helmLabels = []string{"name", "owner", "status", "version", "createdAt", "modifiedAt"}

// Labels are the labels of a record. As changes to them, an empty value removes a label.
type Labels map[string]string

// Reserved reports whether a label is Helm's or ours, and so not for users to set.
func Reserved(label string) bool {
	return strings.HasPrefix(label, labelPrefix) || slices.Contains(helmLabels, label)
}

// Apply makes changes to the labels.
func (l Labels) Apply(changes Labels) {
	for label, value := range changes {
		if value == "" {
			delete(l, label)
		} else {
			l[label] = value
		}
	}
}

// Ran returns how many hooks of an event have finished.
func (l Labels) Ran(event string) int {
	count, _ := strconv.Atoi(l[progressPrefix+event])
	return count
}

// Ran is the label that says how many hooks of an event have finished.
func Ran(event string, count int) Labels { return Labels{progressPrefix + event: strconv.Itoa(count)} }

// NewDestroy returns the changes that start the count of delete hooks again, for the named destroy or for none.
func NewDestroy(name string) Labels {
	return Labels{DestroyLabel: name, progressPrefix + "pre-delete": "", progressPrefix + "post-delete": ""}
}

// Ownership returns the labels that say whose release it is.
func (l Labels) Ownership() Labels {
	marks := maps.Clone(l)
	maps.DeleteFunc(marks, func(label, _ string) bool {
		return !slices.Contains([]string{OwnerLabel, StackLabel, ProviderLabel, DefaultProviderLabel, InstanceLabel, AdoptedLabel}, label)
	})
	return marks
}

// Writer says who wrote a record, as seen by a provider whose stack has the name on it.
type Writer int

// Each version of the SDK has a default provider with an ID of its own, and moving to it writes to no record. So the ID of
// another version's default provider may be that of this stack's earlier one.
const (
	ThisProvider Writer = iota
	OtherProvider
	OtherVersion
)

// WriterBeside compares the labels with the values that a provider gives ProviderLabel and DefaultProviderLabel.
func (l Labels) WriterBeside(provider, defaultProvider string) Writer {
	switch theirs := l[DefaultProviderLabel]; {
	case l.UnknownProvider() || l[ProviderLabel] == provider:
		return ThisProvider
	case theirs != "" && defaultProvider != "" && theirs != defaultProvider:
		return OtherVersion
	}
	return OtherProvider
}

// ForgetProgress removes what says how far an operation got.
func (l Labels) ForgetProgress() {
	l.ForgetExisted()
	l.ForgetLeaving()
	maps.DeleteFunc(l, func(label, _ string) bool {
		return label == RemovingLabel || label == DestroyLabel || strings.HasPrefix(label, progressPrefix)
	})
}

// ForgetExisted removes the notes of what was there before the revision, which matter only until it succeeds.
func (l Labels) ForgetExisted() {
	maps.DeleteFunc(l, func(label, _ string) bool { return strings.HasPrefix(label, existedPrefix) })
}

// NoteExisted notes that objects were there before the revision, so that no undoing of it deletes them.
func (r *Record) NoteExisted(keys []object.Key) {
	for _, key := range keys {
		r.Labels()[existedLabel(r, key)] = "true"
	}
}

// Existed returns the objects that NoteExisted was told of.
func (r *Record) Existed() map[object.Key]bool {
	existed := map[object.Key]bool{}
	if r.Status() == Deployed {
		return existed
	}
	for _, key := range object.Keys(r.Objects) {
		if r.Labels()[existedLabel(r, key)] != "" {
			existed[key] = true
		}
	}
	return existed
}

// existedLabel is salted with a time that only the record's contents hold, since a name may be made from a secret.
func existedLabel(r *Record, key object.Key) string {
	return existedPrefix + object.Digest(r.Helm.Info.LastDeployed.UnixNano(), key.ID())
}

// generatedSecrets reads what Follow has put in the labels. It trusts none that Helm has copied to a revision of its own.
func generatedSecrets(r *Record) map[object.Key]bool {
	if r.Labels()[generatedListed] == "" || r.Labels()[RevisionLabel] != strconv.Itoa(r.Revision()) {
		return nil
	}
	generated := map[object.Key]bool{}
	for _, key := range object.Keys(object.OfKind(r.All(), object.Secret)) {
		if r.Labels()[generatedLabel(r, key)] != "" {
			generated[key] = true
		}
	}
	return generated
}

// generatedLabel is salted like existedLabel, with a time that a rollback keeps.
func generatedLabel(r *Record, key object.Key) string {
	return generatedPrefix + object.Digest(r.Helm.Info.FirstDeployed.UnixNano(), key.ID())
}

// Salted returns a value for InputsLabel. A plain digest would give away a weak password among the values.
func Salted(digest string) string { return salted(rand.Text()[:16], digest) }

func salted(salt, digest string) string {
	const rounds, size = 4096, 16
	key, _ := pbkdf2.Key(sha256.New, digest, []byte(salt), rounds, size) // The parameters are valid.
	return salt + "." + hex.EncodeToString(key)
}

// HasInputs reports whether the record was made from the inputs with the given digest.
func (l Labels) HasInputs(digest string) bool {
	label := l.inputs()
	salt, _, _ := strings.Cut(label, ".")
	return label != "" && label == salted(salt, digest)
}
