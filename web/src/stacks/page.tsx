export function StacksPage() {
  return null;
}
