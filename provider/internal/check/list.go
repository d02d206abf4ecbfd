package check

// All holds the checks that skipChecks can name, in the order of the reference. To add one, write its file, list it here
// and run `make generate`.
var All = []Check{
	apisCheck,
	validationCheck,
	immutableCheck,
	duplicatesCheck,
	podSecurityCheck,
	admissionPolicyCheck,
	limitRangeCheck,
	quotaCheck,
	referencesCheck,
	schedulingCheck,
	imagesCheck,
	rightsCheck,
	serverDryRunCheck,
	patchesCheck,
	dependenciesCheck,
	valuesSchemaCheck,
	valuesCheck,
}
