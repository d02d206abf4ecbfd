# What helmchain must refuse. The run fails if one of these passes, or fails with another message.
#
# refused: "Upgrade", from the chart's older version, or "Destroy", of its current one.
# message: a part of helmchain's error.
# helm:    the steps that must fail on Helm's cluster, each with a part of its error.
# deletes: data that `helm upgrade` must delete when a value changes. The refused upgrade is then that one.
# remedy:  inputs with which the step must then pass.
# why:     for docs/compatibility.md.
- chart: victoria-metrics-k8s-stack
  refused: Destroy
  message: must be no more than 63
  helm: {helm uninstall: must be no more than 63}
  remedy: {disableHooks: true}
  why: Under this release name, its pre-delete hook has a label of over 63 characters.
- chart: keycloak
  refused: Upgrade
  message: cannot change once the object exists
  helm: {helm upgrade: 'StatefulSet.apps "keycloak" is invalid'}
  why: It changes a StatefulSet's selector.
- chart: flux2
  refused: Upgrade
  message: in which instances may be stored
  helm: {helm upgrade: status.storedVersions}
  why: It drops a stored version of a templated CRD.
- chart: kueue
  refused: Upgrade
  message: in which instances may be stored
  helm: {helm upgrade: status.storedVersions}
  why: It drops a stored version of a templated CRD.
- chart: strimzi-kafka-operator
  refused: Upgrade
  message: in which instances may be stored
  helm: {replacing crds/: status.storedVersions}
  remedy: {crdPolicy: {upgrade: never}}
  why: It drops a stored version of a CRD in `crds/`, which `helm upgrade` leaves as it is.
- chart: pmm
  refused: Upgrade
  message: pmm/Secret/pmm-secret
  deletes: Secret pmm-secret
  remedy: {protectData: false}
  why: It renders its generated password only on install, while its volume lasts.
