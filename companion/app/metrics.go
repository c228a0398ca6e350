package app

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/felixge/httpsnoop"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/companion-go/companion/companion/server"
)

const metricsTimeout = 2 * time.Second

// measured mounts GET /metrics on s, and returns s with its requests counted. No label holds a user's name or words.
func (a *App) measured(s *server.Server, features []feature) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	metrics := promauto.With(registry)
	requests := metrics.NewCounterVec(prometheus.CounterOpts{Name: "companion_http_requests_total", Help: "Requests answered."}, []string{"route", "code"})
	seconds := metrics.NewHistogramVec(prometheus.HistogramOpts{Name: "companion_http_request_duration_seconds",
		Help: "Time to the end of an answer.", Buckets: prometheus.ExponentialBuckets(0.002, 3, 11)}, []string{"route"})
	inFlight := metrics.NewGauge(prometheus.GaugeOpts{Name: "companion_http_requests_in_flight", Help: "Requests under way."})
	gauge := func(opts prometheus.GaugeOpts, read func(context.Context) int) {
		metrics.NewGaugeFunc(opts, func() float64 {
			ctx, cancel := context.WithTimeout(context.Background(), metricsTimeout)
			defer cancel()
			return float64(read(ctx))
		})
	}
	gauge(prometheus.GaugeOpts{Name: "companion_unsaved_exchanges", Help: "Exchanges that wait to be saved."},
		func(ctx context.Context) int { return a.Engine().Health(ctx).Unsaved })
	gauge(prometheus.GaugeOpts{Name: "companion_lost_exchanges", Help: "Exchanges that could not be saved."},
		func(ctx context.Context) int { return a.Engine().Health(ctx).Lost })
	for _, f := range features {
		if f.check != nil {
			gauge(prometheus.GaugeOpts{Name: "companion_degraded", Help: "1 if the part is degraded.", ConstLabels: prometheus.Labels{"part": f.name}},
				func(ctx context.Context) int {
					if f.check(ctx) != nil {
						return 1
					}
					return 0
				})
		}
	}
	s.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inFlight.Inc()
		defer inFlight.Dec()
		route := s.Route(r)
		m := httpsnoop.CaptureMetrics(s, w, r)
		requests.WithLabelValues(route, strconv.Itoa(m.Code)).Inc()
		seconds.WithLabelValues(route).Observe(m.Duration.Seconds())
	})
}
