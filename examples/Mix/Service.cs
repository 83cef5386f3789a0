namespace Mix;

/// <summary>Handles orders on the thread pool. It yields where a real service would wait for I/O.</summary>
sealed class Service(Order[] orders)
{
    sealed record Receipt(Order Order, long Code);

    // Keeping recent results gives the collector survivors to deal with.
    readonly Receipt[] latest = new Receipt[orders.Length];
    long handled;

    public long Handled => Interlocked.Read(ref handled);

    public async Task ServeAsync(int firstOrder, CancellationToken stop)
    {
        for (int next = firstOrder; !stop.IsCancellationRequested; next++)
        {
            await HandleAsync(orders[next % orders.Length]);
            Interlocked.Increment(ref handled);
        }
    }

    async Task HandleAsync(Order sent)
    {
        Order order = await ReceiveAsync(sent);
        int cents = Pricing.Quote(order);
        latest[order.Id] = new Receipt(order, await PayAsync(order, cents));
    }

    static async Task<Order> ReceiveAsync(Order sent)
    {
        await Task.Yield();
        return Screening.Screen(Codec.RoundTrip(sent));
    }

    static async Task<long> PayAsync(Order order, int cents)
    {
        await Task.Yield();
        return Payment.Settle(order, cents);
    }
}
