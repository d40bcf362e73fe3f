const PROGRAM = "prewind"

export function register(): void {}
