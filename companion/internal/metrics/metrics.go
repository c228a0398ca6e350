// Package metrics counts a server's requests for Prometheus. No label holds a user's name or words.
package metrics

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

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/server"
)

const gaugeTimeout = 2 * time.Second

// Metrics holds the counters, which outlast any one server.
type Metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	inFlight prometheus.Gauge
}

// New returns counters at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &Metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "companion_http_requests_total", Help: "Requests answered."},
			[]string{"route", "code"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{Name: "companion_http_request_duration_seconds",
			Help: "Time to the end of an answer.", Buckets: prometheus.ExponentialBuckets(0.002, 3, 11)}, []string{"route"}),
		inFlight: add.NewGauge(prometheus.GaugeOpts{Name: "companion_http_requests_in_flight", Help: "Requests under way."}),
	}
}

// Serve has s answer r, and counts that.
func (m *Metrics) Serve(s *server.Server, w http.ResponseWriter, r *http.Request) {
	m.inFlight.Inc()
	defer m.inFlight.Dec()
	route := s.Route(r)
	took := httpsnoop.CaptureMetrics(s, w, r)
	m.requests.WithLabelValues(route, strconv.Itoa(took.Code)).Inc()
	m.seconds.WithLabelValues(route).Observe(took.Duration.Seconds())
}

// Handler shows the counters, and gauges of the engine and of each check.
func (m *Metrics) Handler(engine *companion.Engine, checks map[string]server.Check) http.Handler {
	gauges := prometheus.NewRegistry()
	gauge := func(name, help string, labels prometheus.Labels, read func(context.Context) int) {
		promauto.With(gauges).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 {
			ctx, cancel := context.WithTimeout(context.Background(), gaugeTimeout)
			defer cancel()
			return float64(read(ctx))
		})
	}
	gauge("companion_unsaved_exchanges", "Exchanges that wait to be saved.", nil,
		func(ctx context.Context) int { return engine.Health(ctx).Unsaved })
	gauge("companion_lost_exchanges", "Exchanges that could not be saved.", nil,
		func(ctx context.Context) int { return engine.Health(ctx).Lost })
	for part, check := range checks {
		gauge("companion_degraded", "1 if the part is degraded.", prometheus.Labels{"part": part},
			func(ctx context.Context) int {
				if check(ctx) != nil {
					return 1
				}
				return 0
			})
	}
	return promhttp.HandlerFor(prometheus.Gatherers{m.registry, gauges}, promhttp.HandlerOpts{})
}
