package app

// Reload reads the settings again, as a serving app does by itself.
func (a *App) Reload() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reload(false)
}

// Routes lists the patterns that a serving app has mounted.
func (a *App) Routes() []string { return a.current().server.Routes() }
