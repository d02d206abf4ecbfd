package oidc

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"k8s.io/client-go/rest"
)

const (
	issuerTimeout = 20 * time.Second
	// A token must still be good when its request arrives.
	expiryMargin = 10 * time.Second
)

type tokens struct{ ID, Refresh string }

func tokensIn(config map[string]string) tokens {
	return tokens{ID: config[idTokenKey], Refresh: config[refreshTokenKey]}
}

// validAt reads the ID token's expiry. Its signature is for the cluster to check.
func (t tokens) validAt(now time.Time) bool {
	parts := strings.Split(t.ID, ".")
	if len(parts) != 3 {
		return false
	}
	var claims struct {
		Expiry float64 `json:"exp"`
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	return err == nil && json.Unmarshal(payload, &claims) == nil && float64(now.Add(expiryMargin).Unix()) < claims.Expiry
}

// refresh trades a refresh token for new tokens. Its errors quote no answer, since one may repeat a token.
func refresh(ctx context.Context, config map[string]string, refreshToken string) (tokens, error) {
	ctx, cancel := context.WithTimeout(ctx, issuerTimeout)
	defer cancel()
	ca, err := base64.StdEncoding.DecodeString(config[caDataKey])
	if err != nil {
		return tokens{}, fmt.Errorf("its %s is not base64", caDataKey)
	}
	client, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAFile: config[caFileKey], CAData: ca}})
	if err != nil {
		return tokens{}, fmt.Errorf("reading the issuer's CA: %w", err)
	}
	endpoint, err := tokenEndpoint(ctx, client, config[issuerKey])
	if err != nil {
		return tokens{}, fmt.Errorf("asking the issuer for its settings: %w", err)
	}
	oauth := oauth2.Config{ClientID: config[clientIDKey], ClientSecret: config[clientSecretKey], Endpoint: oauth2.Endpoint{TokenURL: endpoint}}
	token, err := oauth.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, client), &oauth2.Token{RefreshToken: refreshToken}).Token()
	var refusal *oauth2.RetrieveError
	if errors.As(err, &refusal) {
		return tokens{}, fmt.Errorf("the issuer refused its refresh-token (%.40s): log in again", cmp.Or(refusal.ErrorCode, refusal.Response.Status))
	}
	if err != nil {
		return tokens{}, fmt.Errorf("refreshing its id-token: %w", err)
	}
	id, _ := token.Extra("id_token").(string)
	return tokens{ID: id, Refresh: cmp.Or(token.RefreshToken, refreshToken)}, nil
}

func tokenEndpoint(ctx context.Context, client *http.Client, issuer string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(issuer, "/")+"/.well-known/openid-configuration", nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var settings struct {
		TokenEndpoint string `json:"token_endpoint"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&settings) != nil || settings.TokenEndpoint == "" {
		return "", fmt.Errorf("%s answers %s, and names no token_endpoint", request.URL.Redacted(), response.Status)
	}
	return settings.TokenEndpoint, nil
}
