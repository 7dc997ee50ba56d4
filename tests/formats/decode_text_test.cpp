#include "formats/decode_text.h"

#include <QStringEncoder>
#include <QTest>

using namespace opscope;
using namespace std::string_literals;

class DecodeTextTest : public QObject {
    Q_OBJECT

    static QString decoded(std::string bytes) {
        return QString::fromStdString(std::string(decode_text(Bytes::own(std::move(bytes))).view));
    }

private slots:
    void reads_what_qt_encodes() {
        const QString text = "a σ² 权重 😀\n";
        for (const auto encoding : {QStringEncoder::Utf8, QStringEncoder::Utf16LE, QStringEncoder::Utf16BE,
                                    QStringEncoder::Utf32LE, QStringEncoder::Utf32BE}) {
            const QByteArray bytes = QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(text);
            QCOMPARE(decoded(bytes.toStdString()), text);
        }
        QCOMPARE(decoded(text.toStdString()), text);
    }

    void replaces_what_is_no_character() {
        QCOMPARE(decoded("x\xFFy"), "x\uFFFDy");
        QCOMPARE(decoded("\xFF\xFE\x3D\xD8y\0"s), "\uFFFDy");    // half a pair
        QCOMPARE(decoded("\xFF\xFEx\0y"s), "x\uFFFD");           // half a unit
        QCOMPARE(decoded("\0\0\xFE\xFF\0\x11\0\0"s), "\uFFFD");  // past the last code
    }
};

QTEST_GUILESS_MAIN(DecodeTextTest)
#include "decode_text_test.moc"
