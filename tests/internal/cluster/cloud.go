package cluster

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// LoadBalancerAnnotation, with the value "pending", keeps a LoadBalancer Service without an address. Otherwise
	// its address is its cluster IP.
	LoadBalancerAnnotation = "test.helmchain.dev/load-balancer"

	// DefaultStorageClass binds claims at once.
	DefaultStorageClass = "standard"
	// LateStorageClass binds a claim only once a pod uses it.
	LateStorageClass = "wait-for-consumer"

	provisioner = "test.helmchain.dev/volumes"
)

func (c *Cluster) assignAddress(ctx context.Context, service *corev1.Service) error {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(service.Status.LoadBalancer.Ingress) > 0 ||
		service.Annotations[LoadBalancerAnnotation] == "pending" {
		return nil
	}
	service = service.DeepCopy()
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: service.Spec.ClusterIP}}
	_, err := c.Client.CoreV1().Services(service.Namespace).UpdateStatus(ctx, service,
		metav1.UpdateOptions{FieldManager: "cloud-controller-manager"})
	return err
}

func (c *Cluster) addStorageClasses(ctx context.Context) error {
	add := func(meta metav1.ObjectMeta, mode storagev1.VolumeBindingMode) error {
		_, err := c.Client.StorageV1().StorageClasses().Create(ctx, &storagev1.StorageClass{
			ObjectMeta: meta, Provisioner: provisioner, VolumeBindingMode: &mode, AllowVolumeExpansion: new(true),
		}, metav1.CreateOptions{})
		return err
	}
	isDefault := map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	return errors.Join(
		add(metav1.ObjectMeta{Name: DefaultStorageClass, Annotations: isDefault}, storagev1.VolumeBindingImmediate),
		add(metav1.ObjectMeta{Name: LateStorageClass}, storagev1.VolumeBindingWaitForFirstConsumer))
}

// provisionVolume acts on the controller manager's request, which for a late claim follows the scheduler's choice.
func (c *Cluster) provisionVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.Spec.VolumeName != "" || claim.Spec.StorageClassName == nil ||
		claim.Annotations["volume.kubernetes.io/storage-provisioner"] != provisioner {
		return nil
	}
	_, err := c.Client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        "pvc-" + string(claim.UID),
			Annotations: map[string]string{"pv.kubernetes.io/provisioned-by": provisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			StorageClassName:              *claim.Spec.StorageClassName,
			Capacity:                      claim.Spec.Resources.Requests,
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource:        c.disk(string(claim.UID)),
		},
	}, metav1.CreateOptions{})
	return ignoreExists(err)
}

// disk is a folder on a real node, and otherwise a volume of a driver that nothing runs.
func (c *Cluster) disk(id string) corev1.PersistentVolumeSource {
	if c.realNode != nil {
		folder := &corev1.HostPathVolumeSource{Path: "/var/lib/disks/" + id, Type: new(corev1.HostPathDirectoryOrCreate)}
		return corev1.PersistentVolumeSource{HostPath: folder}
	}
	return corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "test.helmchain.dev", VolumeHandle: id}}
}

func (c *Cluster) reclaimVolume(ctx context.Context, volume *corev1.PersistentVolume) error {
	if volume.Status.Phase != corev1.VolumeReleased || volume.DeletionTimestamp != nil ||
		volume.Annotations["pv.kubernetes.io/provisioned-by"] != provisioner {
		return nil
	}
	return c.Client.CoreV1().PersistentVolumes().Delete(ctx, volume.Name, metav1.DeleteOptions{})
}
