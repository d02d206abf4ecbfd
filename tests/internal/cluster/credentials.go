package cluster

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

// AdminUser is the user of Kubeconfig, as the audit log names it.
const AdminUser = "admin"

// rigUser is the user of the control plane and of the cluster's own clients.
const rigUser = "rig"

const (
	certFile               = "server.crt"
	keyFile                = "server.key"
	tokenFile              = "tokens.csv"
	adminKubeconfig        = "kubeconfig"
	controlPlaneKubeconfig = "control-plane.kubeconfig"
)

type credentials struct {
	certPEM    []byte // the serving certificate and its CA
	serving    tls.Certificate
	adminToken string
}

func (c *Cluster) issueCredentials() error {
	var addresses []net.IP
	if c.realNode != nil {
		addresses = append(addresses, c.realNode.apiServiceIP())
	}
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", addresses, []string{"localhost"})
	if err != nil {
		return err
	}
	serving, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return err
	}
	c.credentials = credentials{certPEM: certPEM, serving: serving, adminToken: rand.Text()}
	rigToken := rand.Text()

	c.Config = &rest.Config{
		Host: c.URL, BearerToken: rigToken, TLSClientConfig: rest.TLSClientConfig{CAData: certPEM},
		QPS: -1, WarningHandler: rest.NoWarnings{},
	}
	if c.Client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	if c.Dynamic, err = dynamic.NewForConfig(c.Config); err != nil {
		return err
	}
	const row = "%s,%s,%[2]s,system:masters\n"
	return errors.Join(
		c.write(certFile, string(certPEM)),
		c.write(keyFile, string(keyPEM)),
		c.write(tokenFile, fmt.Sprintf(row, c.credentials.adminToken, AdminUser)+fmt.Sprintf(row, rigToken, rigUser)),
		c.write(adminKubeconfig, c.Kubeconfig()),
		c.write(controlPlaneKubeconfig, c.KubeconfigWithToken(rigToken)))
}

// KubeconfigPath returns the path of a file that holds Kubeconfig.
func (c *Cluster) KubeconfigPath() string { return c.path(adminKubeconfig) }

// Kubeconfig returns the text of an administrator's kubeconfig. Its one context is named "test".
func (c *Cluster) Kubeconfig() string { return c.KubeconfigWithToken(c.credentials.adminToken) }

// KubeconfigAt is Kubeconfig with another server, such as a proxy that serves with ServerTLS.
func (c *Cluster) KubeconfigAt(url string) string {
	return strings.Replace(c.Kubeconfig(), c.URL, url, 1)
}

// KubeconfigWithToken is Kubeconfig with another bearer token, which need not be valid.
func (c *Cluster) KubeconfigWithToken(token string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
contexts:
- {name: test, context: {cluster: test, user: test}}
clusters:
- name: test
  cluster:
    server: %s
    certificate-authority-data: %s
users:
- name: test
  user:
    token: %s
`, c.URL, base64.StdEncoding.EncodeToString(c.credentials.certPEM), token)
}

// KubeconfigFor returns a kubeconfig for a ServiceAccount, which it creates if need be. It grants no role.
func (c *Cluster) KubeconfigFor(ctx context.Context, namespace, name string) (string, error) {
	accounts := c.Client.CoreV1().ServiceAccounts(namespace)
	_, err := accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return "", err
	}
	request, err := accounts.CreateToken(ctx, name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return c.KubeconfigWithToken(request.Status.Token), nil
}

// ServerTLS returns the settings for a server on 127.0.0.1 that the cluster's kubeconfigs trust.
func (c *Cluster) ServerTLS() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{c.credentials.serving}}
}
