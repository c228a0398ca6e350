package app

// Routes lists the patterns that a serving app has mounted.
func (a *App) Routes() []string {
	f := a.front.Load()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.shift.server.Routes()
}
