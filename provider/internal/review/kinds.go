package review

// RiskKind is a sort of Risk.
type RiskKind string

// The sorts of risk. RiskKinds says what each is for.
const (
	DataLoss          RiskKind = "data loss"
	MajorVersion      RiskKind = "major version"
	NothingAdopted    RiskKind = "nothing adopted"
	OrphanedInstances RiskKind = "orphaned instances"
	ScaleToZero       RiskKind = "scale to zero"
	Certificate       RiskKind = "certificate"
	Recreated         RiskKind = "recreated"
	Storage           RiskKind = "storage"
	LeftoverClaims    RiskKind = "leftover claims"
	Grant             RiskKind = "grant"
	Privilege         RiskKind = "privilege"
	Exposure          RiskKind = "exposure"
	Image             RiskKind = "image"
	Restart           RiskKind = "restart"
	Hook              RiskKind = "hook"
)

// RiskDoc is a sort of risk, with its line in the reference.
type RiskDoc struct {
	Kind RiskKind
	Doc  string
}

// RiskKinds has every sort of risk, the gravest first.
var RiskKinds = []RiskDoc{
	{DataLoss, "A step that deletes data."},
	{MajorVersion, "Another major version of an image, in a container that mounts an existing claim."},
	{NothingAdopted, "`takeOwnership` that finds nothing to adopt, beside a release of a similar name."},
	{OrphanedInstances, "The removal of an operator while its custom resources remain."},
	{ScaleToZero, "A workload whose replicas go to 0."},
	{Certificate, "A Secret that gets a new certificate, under a pod that mounts it and isn't restarted."},
	{Recreated, "An object or a release that is deleted and made again."},
	{Storage, "A StatefulSet's claims that can't follow their changed template, or may not."},
	{LeftoverClaims, "A removal that leaves volume claims behind."},
	{Grant, "A binding with a new subject, or a role that allows more."},
	{Privilege, "A pod that gains host access, root, capabilities or another account; a laxer Pod Security level."},
	{Exposure, "A new load balancer, port or route from outside; a NetworkPolicy that changes or goes."},
	{Image, "A new or changed image."},
	{Restart, "A workload whose pods are replaced."},
	{Hook, "A hook's Job or Pod that runs."},
}

// riskOrder is the names in RiskKinds.
var riskOrder = func() (kinds []RiskKind) {
	for _, row := range RiskKinds {
		kinds = append(kinds, row.Kind)
	}
	return kinds
}()
