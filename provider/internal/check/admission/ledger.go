package admission

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Ledger adds up what the writes of a chart take from each quota.
type Ledger struct {
	accounts map[object.Key]*account
}

type account struct {
	quota *corev1.ResourceQuota
	// lasting is what the writes add in all, and passing the most that one of them needs for a while beyond that.
	lasting, passing corev1.ResourceList
	payers           []object.Key
}

func (l *Ledger) account(payer object.Key, q *corev1.ResourceQuota) *account {
	if l.accounts == nil {
		l.accounts = map[object.Key]*account{}
	}
	if l.accounts[quotaKey(q)] == nil {
		l.accounts[quotaKey(q)] = &account{}
	}
	a := l.accounts[quotaKey(q)]
	a.quota = q
	if !slices.Contains(a.payers, payer) {
		a.payers = append(a.payers, payer)
	}
	return a
}

// Add notes the charges of count objects that stay. A negative count is for objects that go.
func (l *Ledger) Add(payer object.Key, charges []Charge, count int64) {
	for _, charge := range charges {
		a := l.account(payer, charge.Quota)
		total := corev1.ResourceList{}
		for name, amount := range charge.Amount {
			amount = amount.DeepCopy()
			amount.Mul(count)
			total[name] = amount
		}
		a.lasting = quota.Add(a.lasting, total)
	}
}

// Growth returns what an object takes beyond the one that it replaces.
func Growth(before, after []Charge) []Charge {
	growth := slices.Clone(after)
	for i, charge := range after {
		for _, old := range before {
			if quotaKey(old.Quota) == quotaKey(charge.Quota) {
				growth[i].Amount = quota.SubtractWithNonNegativeResult(charge.Amount, old.Amount)
			}
		}
	}
	return growth
}

// Borrow notes the charges of an object that comes and goes, such as the pod of a hook.
func (l *Ledger) Borrow(payer object.Key, charges []Charge) {
	for _, charge := range charges {
		a := l.account(payer, charge.Quota)
		a.passing = quota.Max(a.passing, charge.Amount)
	}
}

// Overdraft is a quota that has too little left.
type Overdraft struct {
	Quota  object.Key
	Payers []object.Key
	// Needs words the amounts that would be in use, and their limits.
	Needs string
}

// Overdrafts returns the quotas that the writes would exceed, if all else stays as it is.
func (l *Ledger) Overdrafts() (overdrafts []Overdraft) {
	for _, key := range slices.SortedFunc(maps.Keys(l.accounts), object.Compare) {
		a := l.accounts[key]
		added := quota.Add(a.lasting, a.passing)
		maps.DeleteFunc(added, func(_ corev1.ResourceName, amount resource.Quantity) bool { return amount.Sign() <= 0 })
		total := quota.Mask(quota.Add(a.quota.Status.Used, added), quota.ResourceNames(added))
		if over := exceeding(total, a.quota.Spec.Hard); over != "" {
			overdrafts = append(overdrafts, Overdraft{Quota: key, Payers: a.payers, Needs: over})
		}
	}
	return overdrafts
}
