package model

import (
	"context"
	"net/http"
)

type headerKey struct{}

// WithHeader returns a context under which adapters set an HTTP header on their calls.
func WithHeader(ctx context.Context, name, value string) context.Context {
	header := Header(ctx)
	header.Set(name, value)
	return context.WithValue(ctx, headerKey{}, header)
}

// Header returns a copy of the headers that [WithHeader] put in ctx. It is never nil.
func Header(ctx context.Context) http.Header {
	if header, ok := ctx.Value(headerKey{}).(http.Header); ok {
		return header.Clone()
	}
	return http.Header{}
}
