using System.Runtime.CompilerServices;

namespace Mix;

sealed class DeclinedException(int cents) : Exception($"a charge of {cents} cents is over the limit");

/// <summary>Charges a card. About one order in ten is declined, by an exception from three calls down.</summary>
static class Payment
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Settle(Order order, int cents) => TryCharge(order.Customer, cents) ^ order.Id;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long TryCharge(Customer customer, int cents)
    {
        try
        {
            return Charge(customer, cents);
        }
        catch (DeclinedException)
        {
            return 0;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Charge(Customer customer, int cents) => Authorize(customer, cents) + cents;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Authorize(Customer customer, int cents) => Reserve(customer, cents) + Token(customer.Card);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Reserve(Customer customer, int cents) =>
        cents <= customer.CreditCents ? customer.CreditCents - cents : throw new DeclinedException(cents);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Token(long card)
    {
        for (int round = 0; round < 200; round++)
            card = Round(card, round);
        return card;
    }

    // The JIT sets up no frame pointer in these two, so a walk along frame pointers skips their callers.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Round(long state, int round) => Scramble(state + round) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Scramble(long state) => (state ^ (state >>> 29)) * 0x2545F4914F6CDD1D;
}
