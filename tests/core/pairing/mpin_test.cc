#include "core/scheme/mpin.h"

#include <gtest/gtest.h>

#include "core/scheme/mpin_client.h"
#include "core/scheme/mpin_server.h"
#include "tests/core/pairing/reference_pairing.h"

namespace mortise::core::mpin {
namespace {

using test::Bytes;
using test::ToBytes;

// An authority, its server, and one enrolled identity.
class MpinTest : public test::OnEachPairingCurve {
 protected:
  static constexpr int kPin = 4321;
  static constexpr Day kToday = 20000;
  static constexpr std::uint32_t kNow = kToday * kSecondsPerDay;

  Client Begin(int pin, const TimePermit* permit = nullptr,
               Client::Mode mode = Client::Mode::kLogin) {
    return Client::Begin(alice, token, Pin::FromNumber(pin).value(), permit, mode, random).value();
  }
  Commitment Commit(const Client& client) {
    const FirstMessage first{client.u(), client.ut(), client.z()};
    return Commitment::Decode(alice, !client.ut().empty(), first, fault).value();
  }
  Proof InOnePass(Client&& client) {
    const G1Point v = client.RespondInOnePass(kNow).value();
    return Proof::InOnePass(Commit(client), v.encoded(), kNow, {}, fault).value();
  }
  TimePermit Permit(Day day) const { return {day, IssueTimePermit(master, alice, day)}; }
  Bytes Compressed(ByteView point) const {
    Bytes compressed = ToBytes(point.first(1 + curve.bytes));
    compressed[0] = 2 + point[point.size() - 1] % 2;
    return compressed;
  }

  const PairingScalar master = PairingScalar::Generate(curve, random);
  const Identity alice{curve, AsBytes("alice")};
  G1Point token =
      ExtractPin(alice, IssueClientSecret(master, alice), Pin::FromNumber(kPin).value()).value();
  Bytes lines = Bytes(Server::LineBytes(curve));
  const Server server{IssueServerSecret(master), lines};
  Fault fault = Fault::kNone;
};

// The protocol's code is the same on every curve, so most tests take one of each family.
using MpinRuleTest = MpinTest;

TEST_P(MpinTest, AgreesOnAKeyInThreePassesWithAPermit) {
  const TimePermit permit = Permit(kToday);
  Client client = Begin(kPin, &permit, Client::Mode::kFull);
  const Challenge challenge(Commit(client), random);
  const G1Point v = client.Respond(challenge.y()).value();
  const Challenge resumed = Challenge::Resume(challenge.commitment(), challenge.y()).value();
  std::optional<Session> session;
  ASSERT_TRUE(server.Check(Proof::InThreePasses(resumed, v.encoded(), fault).value(), kToday,
                           random, session));
  EXPECT_EQ(ToBytes(client.AgreeKey(session.value().t.encoded()).value()), ToBytes(session->key));
}

TEST_P(MpinRuleTest, AcceptsOnlyTheRightPinAndGivesAWrongOneNoKey) {
  const Server without_lines(server.secret(), {});
  for (const Server* verifier : {&server, &without_lines}) {
    for (const int pin : {kPin, kPin + 1, 0}) {
      std::optional<Session> session;
      const Proof proof = InOnePass(Begin(pin, nullptr, Client::Mode::kFull));
      EXPECT_EQ(verifier->Check(proof, kNoPermits, random, session), pin == kPin);
      EXPECT_EQ(session.has_value(), pin == kPin);
    }
  }
}

TEST_P(MpinRuleTest, NeedsTheShareOfEveryAuthority) {
  const PairingScalar other = PairingScalar::Generate(curve, random);
  const Server joint(server.secret().Plus(IssueServerSecret(other)).value(), {});
  EXPECT_FALSE(joint.Check(InOnePass(Begin(kPin)), kNoPermits));
  token = token.Plus(IssueClientSecret(other, alice)).value();
  EXPECT_TRUE(joint.Check(InOnePass(Begin(kPin)), kNoPermits));
  EXPECT_FALSE(server.secret().Plus(server.secret().Negated()));
  EXPECT_FALSE(token.Plus(token.Negated()));
}

TEST_P(MpinRuleTest, APermitServesItsDayAlone) {
  const TimePermit today = Permit(kToday), stale{kToday, Permit(kToday - 1).point};
  const Proof proof = InOnePass(Begin(kPin, &today));
  EXPECT_TRUE(server.Check(proof, kToday));
  EXPECT_FALSE(server.Check(proof, kToday + 1));
  EXPECT_FALSE(server.Check(InOnePass(Begin(kPin, &stale)), kToday));
}

TEST_P(MpinRuleTest, SignsTheMessageTheTimeAndTheIdentity) {
  const Bytes message = random.Next(kMaxMessageBytes);
  Bytes altered = message;
  altered.back() ^= 1;
  constexpr std::uint32_t kAfter2038 = 0x80000001;
  Client client = Begin(kPin);
  const G1Point v = client.RespondInOnePass(kAfter2038, message).value();
  const auto accepts = [&](const Identity& identity, std::uint32_t time, ByteView text) {
    const auto commitment = Commitment::Decode(identity, false, {client.u(), {}, {}}, fault);
    const auto proof = Proof::InOnePass(commitment.value(), v.encoded(), time, text, fault);
    return server.Check(proof.value(), kNoPermits);
  };
  EXPECT_TRUE(accepts(Identity::FromHash(curve, alice.hashed()).value(), kAfter2038, message));
  EXPECT_FALSE(accepts(alice, kAfter2038, altered));
  EXPECT_FALSE(accepts(alice, kAfter2038 + 1, message));
  EXPECT_FALSE(accepts(Identity(curve, AsBytes("bob")), kAfter2038, message));
}

TEST_P(MpinRuleTest, AProofKeepsItsYHoweverVIsEncoded) {
  Client client = Begin(kPin);
  const G1Point v = client.RespondInOnePass(kNow).value();
  const Proof plain = Proof::InOnePass(Commit(client), v.encoded(), kNow, {}, fault).value();
  const Proof again =
      Proof::InOnePass(Commit(client), Compressed(v.encoded()), kNow, {}, fault).value();
  EXPECT_TRUE(server.Check(again, kNoPermits));
  EXPECT_EQ(ToBytes(again.y()), ToBytes(plain.y()));

  // U is hashed as it was sent, so a replay cannot get a new y by compressing it.
  const auto other = Commitment::Decode(alice, false, {Compressed(client.u()), {}, {}}, fault);
  EXPECT_FALSE(server.Check(Proof::InOnePass(other.value(), v.encoded(), kNow, {}, fault).value(),
                            kNoPermits));
}

TEST_P(MpinRuleTest, RefusesACommitmentThatCancelsTheChallenge) {
  const PairingScalar y = PairingScalar::Generate(curve, random);
  const G1Point u = alice.PointVartime().Times(y).Negated();
  const Commitment commitment =
      Commitment::Decode(alice, false, {u.encoded(), {}, {}}, fault).value();
  const Challenge challenge = Challenge::Resume(commitment, y.encoded()).value();
  const Proof proof = Proof::InThreePasses(challenge, u.encoded(), fault).value();
  EXPECT_FALSE(server.Check(proof, kNoPermits));
  EXPECT_EQ(server.PinError(proof, kNoPermits), 0);
  EXPECT_FALSE(Challenge::Resume(commitment, Bytes(curve.bytes)));
}

TEST_P(MpinRuleTest, NamesWhatIsMalformed) {
  const Bytes good = ToBytes(token.encoded()), bad = reference.Encode(Subgroup::kG1, std::nullopt);
  const auto first = [&](bool with_permits, const FirstMessage& message) {
    const bool decoded = Commitment::Decode(alice, with_permits, message, fault).has_value();
    EXPECT_EQ(decoded, fault == Fault::kNone);
    return fault;
  };
  EXPECT_EQ(first(false, {{}, {}, {}}), Fault::kBadU);
  EXPECT_EQ(first(false, {bad, {}, {}}), Fault::kBadU);
  EXPECT_EQ(first(true, {bad, good, {}}), Fault::kBadU);
  EXPECT_EQ(first(true, {good, bad, {}}), Fault::kBadUt);
  EXPECT_EQ(first(false, {good, {}, bad}), Fault::kBadZ);
  EXPECT_EQ(first(true, {good, {}, {}}), Fault::kPermitMissing);
  EXPECT_EQ(first(false, {good, good, {}}), Fault::kPermitUnexpected);
  EXPECT_EQ(first(true, {{}, good, {}}), Fault::kNone);

  const Commitment commitment = Commit(Begin(kPin));
  const auto second = [&](ByteView v, std::uint32_t time, ByteView message) {
    EXPECT_FALSE(Proof::InOnePass(commitment, v, time, message, fault));
    return fault;
  };
  EXPECT_EQ(second(bad, kNow, {}), Fault::kBadV);
  EXPECT_EQ(second(good, 0, {}), Fault::kZeroTimestamp);
  EXPECT_EQ(second(good, kNow, Bytes(kMaxMessageBytes + 1)), Fault::kMessageTooLong);
}

TEST_P(MpinRuleTest, AnIdentityHasOneHash) {
  EXPECT_FALSE(Identity::FromHash(curve, alice.hashed().subspan(1)));
  Bytes padded_otherwise = ToBytes(alice.hashed());
  padded_otherwise[0] ^= 1;
  EXPECT_EQ(Identity::FromHash(curve, padded_otherwise).has_value(), curve.bytes == 32);
}

TEST_P(MpinRuleTest, TheIdentityWhosePointIsADaysPointCannotLogIn) {
  for (const Day day : {Day{1}, kToday, kLastDay}) {
    Bytes name(sizeof day);
    StoreBigEndian(day, name.data());
    name.insert(name.end(), alice.hashed().begin(), alice.hashed().end());
    const Identity twin(curve, name);
    const G1Point point = twin.PointVartime();
    EXPECT_EQ(ToBytes(point.encoded()), ToBytes(alice.DayPointVartime(day).encoded()));
    Fault why{};
    EXPECT_FALSE(Commitment::Decode(twin, false, {point.encoded(), {}, {}}, why));
    EXPECT_EQ(why, Fault::kReservedIdentity);
  }
}

TEST_P(MpinRuleTest, AClientAnswersOnce) {
  const Bytes y = reference.Encode(5);
  Client client = Begin(kPin);
  EXPECT_FALSE(client.Respond(reference.Encode(0)));
  EXPECT_FALSE(client.Respond(reference.Encode(r)));
  EXPECT_FALSE(client.RespondInOnePass(0));
  EXPECT_FALSE(client.RespondInOnePass(kNow, Bytes(kMaxMessageBytes + 1)));
  Client moved = std::move(client);
  EXPECT_FALSE(client.Respond(y));  // NOLINT(bugprone-use-after-move)
  EXPECT_TRUE(moved.Respond(y));
  EXPECT_FALSE(moved.Respond(y));
  EXPECT_FALSE(moved.RespondInOnePass(kNow));
  EXPECT_FALSE(moved.AgreeKey(token.encoded()));
}

TEST_P(MpinRuleTest, FindsEveryPinErrorAndNoOther) {
  const G1Point secret = IssueClientSecret(master, alice);
  for (const auto& [right, typed] : {std::pair{0, 9999}, {9999, 0}, {5000, 5100}, {1, 0}, {7, 7}}) {
    token = ExtractPin(alice, secret, Pin::FromNumber(right).value()).value();
    EXPECT_EQ(server.PinError(InOnePass(Begin(typed)), kNoPermits), typed - right);
  }
  token = token.Negated();
  EXPECT_EQ(server.PinError(InOnePass(Begin(7)), kNoPermits), 0);
}

TEST_P(MpinRuleTest, AServerWipesItsLines) {
  Bytes own(Server::LineBytes(curve));
  {
    const Server short_lived(server.secret(), own);
    EXPECT_EQ(own, lines);
  }
  EXPECT_EQ(own, Bytes(own.size()));
}

TEST(PinTest, IsUpToFourDigits) {
  const auto value = [](std::string_view text) {
    return ToBytes(Pin::Parse(text).value().big_endian());
  };
  EXPECT_EQ(value("0042"), (Bytes{0, 42}));
  EXPECT_EQ(value("42"), (Bytes{0, 42}));
  EXPECT_EQ(value("9999"), (Bytes{0x27, 0x0f}));
  for (const std::string_view text : {"", "10000", "00042", "-1", "12a4", "1 ", "/", ":"}) {
    EXPECT_FALSE(Pin::Parse(text)) << text;
  }
  EXPECT_FALSE(Pin::FromNumber(kPinCount));
}

std::vector<test::ReferencePairing> OneOfEachFamily() {
  std::vector<test::ReferencePairing> chosen;
  for (const test::ReferencePairing& reference : test::ReferencePairing::All()) {
    if (reference.curve->name == "bls381" || reference.curve->name == "bn254") {
      chosen.push_back(reference);
    }
  }
  return chosen;
}

INSTANTIATE_ON_EACH_PAIRING_CURVE(MpinTest);
INSTANTIATE_TEST_SUITE_P(Curves, MpinRuleTest, testing::ValuesIn(OneOfEachFamily()),
                         test::OnEachPairingCurve::Name);

}  // namespace
}  // namespace mortise::core::mpin
